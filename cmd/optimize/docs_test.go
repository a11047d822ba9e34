//go:build unix

package main

import (
	"flag"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the output of the documented examples")

var (
	consoleBlock = regexp.MustCompile("(?s)```console\n(.*?)```")
	command      = regexp.MustCompile(`(?m)^\$ ((?:.*[\\|]\n)*.*)\n((?:[^$\n].*\n|\n)*)`)
	otherProgram = regexp.MustCompile(`\b(awk|jq|parallel)\b`)
	numeral      = regexp.MustCompile(`-?\d+\.?\d*(e[-+]\d+)?`)
	effort       = regexp.MustCompile(`\d+ iterations?, \d+ evaluations?`)
)

// workspace returns a folder with the sample tables, both in it and under testdata.
func workspace(t *testing.T) string {
	dir := t.TempDir()
	if err := copySamples(dir); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(".", filepath.Join(dir, "testdata")); err != nil {
		t.Fatal(err)
	}
	return dir
}

func shell(dir, line string) (output string, code int) {
	cmd := exec.Command("sh", "-c", line)
	cmd.Dir = dir
	text, err := cmd.CombinedOutput()
	return string(text), exitCodeOf(err)
}

// canRun reports whether the other programs that an example calls are installed.
func canRun(t *testing.T, line string) bool {
	for _, program := range otherProgram.FindAllString(line, -1) {
		if _, err := exec.LookPath(program); err != nil {
			t.Logf("skipped for want of %s: %s", program, line)
			return false
		}
	}
	return true
}

// alike allows for what differs between processors: last digits, the spacing that follows from them, and counts of steps.
func alike(a, b string) bool {
	a, b = effort.ReplaceAllString(a, ""), effort.ReplaceAllString(b, "")
	words := func(s string) string { return strings.Join(strings.Fields(numeral.ReplaceAllString(s, "0")), " ") }
	if words(a) != words(b) {
		return false
	}
	others := numeral.FindAllString(b, -1)
	for i, text := range numeral.FindAllString(a, -1) {
		x, _ := strconv.ParseFloat(text, 64)
		y, _ := strconv.ParseFloat(others[i], 64)
		if math.Abs(x-y) > 1e-6*(1+math.Abs(y)) {
			return false
		}
	}
	return true
}

// TestDocumentedExamples runs each "$ " line in the console blocks of the README and the manual.
func TestDocumentedExamples(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/*.md")
	ran := 0
	for _, page := range append(pages, "../../README.md") {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		dir := workspace(t)
		fresh := consoleBlock.ReplaceAllStringFunc(string(text), func(block string) string {
			return command.ReplaceAllStringFunc(strings.TrimSuffix(block, "```"), func(example string) string {
				parts := command.FindStringSubmatch(example)
				if !canRun(t, parts[1]) {
					return example
				}
				got, _ := shell(dir, parts[1])
				if ran++; !*update && !alike(got, parts[2]) {
					t.Errorf("%s: %s\nprints\n%s\nnot\n%s", page, parts[1], got, parts[2])
				}
				return "$ " + parts[1] + "\n" + got
			}) + "```"
		})
		if *update {
			if err := os.WriteFile(page, []byte(fresh), 0o666); err != nil {
				t.Fatal(err)
			}
		}
	}
	if ran < 20 {
		t.Errorf("only %d examples were found", ran)
	}
}

func TestHelpExamples(t *testing.T) {
	dir, root := workspace(t), new(app).rootCommand("")
	for _, cmd := range append(root.Commands(), root) {
		for line := range strings.SplitSeq(cmd.Example, "\n") {
			if !canRun(t, line) {
				continue
			}
			if output, code := shell(dir, line); code != 0 || output == "" {
				t.Errorf("%s: exit %d: %s", line, code, output)
			}
		}
	}
}
