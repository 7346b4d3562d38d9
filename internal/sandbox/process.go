package sandbox

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"sync"
	"time"

	"autofixd/internal/job"
)

const (
	// startLimit and killLimit are met only on a machine that has all but stopped.
	startLimit = 2 * time.Minute
	killLimit  = 2 * time.Minute
	// stopGrace lets a database give back its shared memory.
	stopGrace = 3 * time.Second
)

// Process is a running command. The caller reads Stdout and Stderr, or the
// command blocks once a pipe is full, and calls Stop in the end.
type Process struct {
	Stdin          io.WriteCloser
	Stdout, Stderr io.ReadCloser

	// leash leads to the keeper, which kills the command when it closes.
	leash    *net.UnixConn
	orders   *gob.Encoder
	stop     chan struct{}
	stopOnce sync.Once

	done    chan struct{}
	output  job.Output
	overran bool
	err     error
}

// Start starts a command that lives until it exits, times out or is stopped,
// the context ends or the box closes.
func (b *Box) Start(ctx context.Context, command job.Command) (*Process, error) {
	b.inUse.RLock()
	defer b.inUse.RUnlock()
	switch {
	case b.closed():
		return nil, errClosed
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case command.Dir != "" && !filepath.IsLocal(command.Dir):
		return nil, fmt.Errorf("the folder %q is not inside the workspace", command.Dir)
	}
	began := time.Now()
	process := &Process{stop: make(chan struct{}), done: make(chan struct{})}
	if err := b.launch(process, command); err != nil {
		process.closePipes()
		_ = process.leash.Close()
		return nil, fmt.Errorf("start a command in the sandbox: %w", err)
	}
	b.running.Go(func() {
		defer close(process.done)
		process.watch(ctx, b.closing, command.Timeout)
		process.output.Took = time.Since(began)
	})
	return process, nil
}

// launch returns once the command is confined.
func (b *Box) launch(process *Process, command job.Command) error {
	starter, keeperPID, err := b.startKeeper(process)
	if err != nil {
		return err
	}
	defer starter.Close()
	_ = starter.SetDeadline(time.Now().Add(startLimit))
	process.orders = gob.NewEncoder(process.leash)
	if err := process.orders.Encode(charge{Policy: b.policy(), Tasks: b.limits.Tasks}); err != nil {
		return err
	}
	args := []string{b.shell, "-c", command.Line}
	if len(command.Args) > 0 {
		// The shell only looks the program up on the command's PATH.
		args = append([]string{b.shell, "-c", `exec "$@"`, "sh"}, command.Args...)
	}
	err = gob.NewEncoder(starter).Encode(program{
		Args:   args,
		Dir:    command.Dir,
		Env:    commandEnvironment(b.env, filepath.Join(b.path, command.Dir), command),
		Policy: b.policy(),
		Limits: b.limits,
	})
	if err != nil {
		return err
	}
	files, err := awaitAnswer(starter)
	for _, notifications := range files {
		go b.jail.broker(notifications, keeperPID, b.limits)
	}
	return err
}

// startKeeper gives process its pipes and its leash, and returns the socket to
// the starter. The keeper's id is known only where there are no namespaces.
func (b *Box) startKeeper(process *Process) (starter *net.UnixConn, keeperPID int, err error) {
	stdin, toStdin, stdinErr := os.Pipe()
	fromStdout, stdout, stdoutErr := os.Pipe()
	fromStderr, stderr, stderrErr := os.Pipe()
	leash, keeperEnd, leashErr := socketPair()
	starter, starterEnd, starterErr := socketPair()
	files := []*os.File{keeperEnd, stdin, stdout, stderr, starterEnd}
	defer closeAll(files...)
	if leash == nil {
		leash = new(net.UnixConn)
	}
	process.Stdin, process.Stdout, process.Stderr, process.leash = toStdin, fromStdout, fromStderr, leash

	err = errors.Join(stdinErr, stdoutErr, stderrErr, leashErr, starterErr)
	if err == nil {
		if b.jail != nil {
			keeperPID, err = b.jail.startKeeper(append(files, b.dir))
		} else {
			err = startAndReap(inRole(roleKeeper, append(files, b.dir)...))
		}
	}
	if err != nil && starter != nil {
		_ = starter.Close()
	}
	return starter, keeperPID, err
}

// watch returns when the keeper has reported that no process is left.
func (p *Process) watch(ctx context.Context, closing <-chan struct{}, timeout time.Duration) {
	defer p.leash.Close()
	var end ending
	var endErr error
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		endErr = gob.NewDecoder(p.leash).Decode(&end)
	}()
	var timedOut <-chan time.Time
	if timeout > 0 {
		timedOut = time.After(timeout)
	}
	select {
	case <-ended:
	case <-timedOut:
		p.output.TimedOut = true
	case <-ctx.Done():
		p.err = ctx.Err()
	case <-closing:
		p.err = errClosed
	case <-p.stop:
		_ = p.orders.Encode(terminate)
		select {
		case <-ended:
		case <-time.After(stopGrace):
		}
	}
	_ = p.leash.CloseWrite()
	_ = p.leash.SetReadDeadline(time.Now().Add(killLimit))
	<-ended
	p.output.ExitCode, p.overran = end.ExitCode, end.Overran
	if endErr != nil {
		p.output.ExitCode = -1
		p.err = errors.Join(p.err, fmt.Errorf("the sandbox lost track of a command: %w", endErr))
	}
}

// Wait returns how the command ended, without its output, once all its
// processes are gone. What they wrote can still be read afterwards.
func (p *Process) Wait() (job.Output, error) {
	<-p.done
	return p.output, p.err
}

// Stop sends SIGTERM, kills what is left after a moment, waits, and closes the
// pipes. It can be called more than once, and after the command has ended.
func (p *Process) Stop() {
	p.stopOnce.Do(func() { close(p.stop) })
	<-p.done
	p.closePipes()
}

func (p *Process) closePipes() {
	_, _, _ = p.Stdin.Close(), p.Stdout.Close(), p.Stderr.Close()
}
