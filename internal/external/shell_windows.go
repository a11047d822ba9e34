package external

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

func shell(ctx context.Context, command string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "cmd")
	// cmd.exe does not understand the quoting that os/exec would apply.
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd /S /C "` + command + `"`}
	return cmd
}

// runAndCleanUp runs cmd, and kills its tree of processes if its context ends.
// The children of a shell that has already exited cannot be found this way.
func runAndCleanUp(cmd *exec.Cmd) error {
	cmd.Cancel = func() error {
		if exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run() != nil {
			return cmd.Process.Kill()
		}
		return nil
	}
	return cmd.Run()
}

// crashCause names the exception that ended the command, or is empty.
func crashCause(state *os.ProcessState) string {
	const severityError = 0xC // the top four bits of an NTSTATUS error
	if code := uint32(state.ExitCode()); code>>28 == severityError {
		return fmt.Sprintf("exception %#x", code)
	}
	return ""
}
