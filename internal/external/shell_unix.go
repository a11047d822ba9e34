//go:build unix

package external

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"syscall"
)

func shell(ctx context.Context, command string) *exec.Cmd {
	return exec.CommandContext(ctx, "sh", "-c", command)
}

// runAndCleanUp runs cmd in a process group of its own, and kills the group once
// the shell is gone, whether it exited or its context killed it.
func runAndCleanUp(cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return err
	}
	defer syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // fails when nothing is left
	return cmd.Wait()
}

// crashCause names the signal that ended the command, or is empty.
func crashCause(state *os.ProcessState) string {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return status.Signal().String()
	}
	// A shell that outlives the program exits with 128 plus the signal.
	if signal := syscall.Signal(state.ExitCode() - 128); 0 < signal && signal <= syscall.SIGTERM {
		return fmt.Sprintf("status %d: %v", state.ExitCode(), signal)
	}
	return ""
}
