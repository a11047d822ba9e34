package external

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"
)

// drainTime bounds the wait for a pipe that a process outside the group holds open.
const drainTime = 500 * time.Millisecond

// run runs command in the shell, with empty input, until the shell exits, timeout
// passes or ctx ends. It then kills whatever is left of the command.
func run(ctx context.Context, command string, timeout time.Duration, stdout, stderr io.Writer) error {
	if timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	outPipe, err := newPipe(stdout)
	if err != nil {
		return err
	}
	defer outPipe.drain()
	errPipe, err := newPipe(stderr)
	if err != nil {
		return err
	}
	defer errPipe.drain()

	cmd := shell(ctx, command)
	cmd.Stdout, cmd.Stderr = outPipe.w, errPipe.w
	err = runAndCleanUp(cmd)

	var exit *exec.ExitError
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil: // Eval tells the caller's cancellation from our timeout
		return fmt.Errorf("the command timed out after %v", timeout)
	case !errors.As(err, &exit):
		return fmt.Errorf("the command could not be run: %w", err)
	}
	if cause := crashCause(exit.ProcessState); cause != "" {
		return fmt.Errorf("the command crashed (%s)", cause)
	}
	return fmt.Errorf("the command exited with status %d", exit.ExitCode())
}

// A pipe copies a child's output to a writer. With the pipes that os/exec makes,
// Wait would also wait for every background process that inherited them.
type pipe struct {
	r, w   *os.File
	copied chan struct{}
}

func newPipe(dst io.Writer) (*pipe, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, fmt.Errorf("the command's output cannot be read: %w", err)
	}
	p := &pipe{r, w, make(chan struct{})}
	go func() {
		defer close(p.copied)
		_, _ = io.Copy(dst, r) // fails only when drain gives up
	}()
	return p, nil
}

// drain collects the remaining output and closes the pipe.
func (p *pipe) drain() {
	p.w.Close()
	select {
	case <-p.copied:
	case <-time.After(drainTime):
	}
	p.r.Close()
	<-p.copied
}
