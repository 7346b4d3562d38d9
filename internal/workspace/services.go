package workspace

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/run/progress"
	"autofixd/internal/sandbox"
	"autofixd/internal/text/clip"
)

const (
	// longestStart bounds the wait for a service, unless Settings.Timeout is shorter.
	longestStart = 5 * time.Minute
	// longestProbe ends a Ready command that hangs, so that it can be tried again.
	longestProbe = 30 * time.Second
	probePause   = 100 * time.Millisecond
	// longestDrain is met only if a service has handed its output to another's process.
	longestDrain = 5 * time.Second
)

// service is a running job.Service.
type service struct {
	process *sandbox.Process
	// alive ends with the process.
	alive          context.Context
	reading        sync.WaitGroup
	stdout, stderr *clip.Buffer
}

// startServices starts each once the one before is ready. They outlive ctx, and
// end with the box.
func (p *Prepared) startServices(ctx context.Context, in *box) error {
	for _, spec := range p.settings.Services {
		progress.Recordf(ctx, progress.Info, "starting the service %s", spec.Name)
		process, err := in.Start(context.WithoutCancel(ctx), job.Command{Line: spec.Run, Dir: p.settings.Commands.Dir})
		if err != nil {
			return err
		}
		started := watch(process)
		in.services = append(in.services, started)
		if err := p.awaitReady(ctx, in, spec, started); err != nil {
			return err
		}
	}
	return nil
}

// watch leaves the process's input open, as some servers stop at its end.
func watch(process *sandbox.Process) *service {
	alive, ended := context.WithCancel(context.Background())
	s := &service{
		process: process, alive: alive, stdout: clip.NewBuffer(outputLimit), stderr: clip.NewBuffer(outputLimit),
	}
	s.reading.Go(func() { _, _ = io.Copy(s.stdout, process.Stdout) })
	s.reading.Go(func() { _, _ = io.Copy(s.stderr, process.Stderr) })
	go func() {
		defer ended()
		_, _ = process.Wait()
	}()
	return s
}

func (p *Prepared) awaitReady(ctx context.Context, in *box, spec job.Service, s *service) error {
	defer progress.Begin(ctx, "starting "+spec.Name)()
	if spec.Ready == "" {
		return nil
	}
	patience := min(cmp.Or(p.settings.Timeout, longestStart), longestStart)
	waiting, stop := context.WithTimeout(ctx, patience)
	defer stop()
	defer context.AfterFunc(s.alive, stop)()
	var last job.Output
	for waiting.Err() == nil {
		output, err := in.Run(waiting, job.Command{
			Line: spec.Ready, Dir: p.settings.Commands.Dir, Timeout: longestProbe, OutputLimit: outputLimit,
		})
		switch {
		case waiting.Err() != nil:
			continue
		case err != nil:
			return err
		case output.OK() && !s.ended():
			return nil
		}
		last = output
		time.Sleep(probePause)
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}

	failed := failure{step: "service " + spec.Name}
	if s.ended() {
		output, err := s.process.Wait()
		if err != nil {
			return err
		}
		failed.how, failed.output = ending(output)+" before it was ready", s.stop()
		failed.remedy = "Check its run command, which must stay in the foreground and write only to the repository, " +
			"$HOME or $TMPDIR."
	} else {
		failed.how, failed.output = fmt.Sprintf("was not ready after %s",
			patience), strings.TrimSpace(s.stop()+"\n"+last.Text())
		failed.remedy = "Check its ready command, which must exit 0 once the service answers."
	}
	if !in.PrivateNetwork() {
		failed.remedy += " The sandbox has no loopback of its own here: the host allows no user namespaces, " +
			"or sandbox.mode is none."
	}
	return failed
}

func (s *service) ended() bool { return s.alive.Err() != nil }

// stop ends the service and returns what it printed.
func (s *service) stop() string {
	if s.ended() {
		// Stop would close the pipes on its last words.
		timer := time.AfterFunc(longestDrain, s.process.Stop)
		s.reading.Wait()
		timer.Stop()
	}
	s.process.Stop()
	s.reading.Wait()
	return job.Output{Stdout: s.stdout.String(), Stderr: s.stderr.String()}.Text()
}

func (b *box) stopServices() {
	for _, s := range slices.Backward(b.services) {
		s.stop()
	}
	b.services = nil
}
