//go:build unix

package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// start runs the command with pipes on stdin and stdout.
func start(t *testing.T, args ...string) (cmd *exec.Cmd, stdin io.WriteCloser, stdout *bufio.Reader, stderr *strings.Builder) {
	cmd, stderr = exec.CommandContext(t.Context(), "optimize", args...), &strings.Builder{}
	cmd.Stderr = stderr
	stdin, _ = cmd.StdinPipe()
	pipe, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	return cmd, stdin, bufio.NewReader(pipe), stderr
}

// With a step of 1 the iterates hop between ±1 for ever. Only row 0 is due, so seeing it shows that rows are not held back.
func TestInterruptPrintsTheBestPoint(t *testing.T) {
	cmd, _, stdout, stderr := start(t, "gd", "x^2", "--start", "1", "--step", "1", "--max-iter", "1e15", "--every", "1e15", "--format", "json")
	if first, _ := stdout.ReadString('\n'); !strings.HasPrefix(first, `{"iter":0,`) {
		t.Fatalf("the first line is %q", first)
	}
	cmd.Process.Signal(os.Interrupt)
	last, _ := io.ReadAll(stdout)
	if code := exitCodeOf(cmd.Wait()); code != 130 || !strings.Contains(string(last), `"f":1,`) || !strings.HasPrefix(stderr.String(), "interrupted") {
		t.Errorf("exit %d, then %s%s", code, last, stderr)
	}
}

func TestEachAnswersAsInputArrives(t *testing.T) {
	cmd, stdin, stdout, _ := start(t, "solve", "(x-a)^2", "--each", "-", "--print", "x")
	io.WriteString(stdin, "a\n")
	for _, value := range []string{"3\n", "-8\n", "0.5\n"} {
		io.WriteString(stdin, value)
		if answer, _ := stdout.ReadString('\n'); answer != value {
			t.Errorf("for %q the answer is %q", value, answer)
		}
	}
	cmd.Process.Signal(os.Interrupt) // while it waits for more
	if code := exitCodeOf(cmd.Wait()); code != 130 {
		t.Errorf("exit %d, want 130", code)
	}
}

func TestHugeFormulasWork(t *testing.T) {
	var flat, chain strings.Builder
	chain.WriteString("let a = (x-1)^2;")
	for range 60 {
		chain.WriteString("let a = (a + sin(a))/2;")
	}
	for i := range 50_000 {
		fmt.Fprintf(&flat, "(x-%d/49999)^2 + ", i)
	}
	for formula, want := range map[string]float64{chain.String() + "a": 1, flat.String() + "0": 0.5} {
		stdout, stderr, code := optimize(formula, "newton", "--file", "-", "--start", "1.2", "--final", "--format", "csv")
		if rows := readRows(stdout); code != 0 || rows[0]["x"] < want-1e-8 || rows[0]["x"] > want+1e-8 {
			t.Errorf("%.40s…: exit %d: %s%s", formula, code, stdout, stderr)
		}
	}
	brackets := strings.Repeat("(", 500_000) + "x" + strings.Repeat(")", 500_000)
	if _, stderr, code := optimize(brackets, "solve", "--file", "-"); code != 2 || len(stderr) > 400 || !strings.Contains(stderr, "limit") {
		t.Errorf("half a million brackets: exit %d: %.400s", code, stderr)
	}
}
