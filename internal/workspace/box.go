package workspace

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"autofixd/internal/job"
	"autofixd/internal/run/progress"
	"autofixd/internal/sandbox"
	"autofixd/internal/vcs"
)

// outputLimit bounds what is kept of each stream of setup, build or a service.
const outputLimit = 32 << 10

const (
	withNetwork = true
	offline     = false
)

// box is a sandbox around the copy at the fixed path, with its temp folder and services.
type box struct {
	*sandbox.Box
	dir, temp string
	services  []*service
}

// tempPrefix lets the next run find the temp folders of a killed one. They are
// not under Root, since the path of a Unix socket has at most 107 bytes.
func (p *Prepared) tempPrefix() string {
	return fmt.Sprintf("autofixd-%.4x-", sha256.Sum256([]byte(p.settings.Root)))
}

func (p *Prepared) openBox(ctx context.Context, network bool, read ...string) (*box, error) {
	temp, err := os.MkdirTemp("", p.tempPrefix())
	if err != nil {
		return nil, &job.Problem{Kind: job.Transient, Err: err,
			Cause:  fmt.Sprintf("cannot make a temporary folder (%v)", err),
			Remedy: "Set TMPDIR to a writable folder with a short path."}
	}
	b := &box{dir: p.path(currentDir, repoDir), temp: temp}
	var given Credentials
	if network {
		given = p.settings.Credentials
	}
	b.Box, err = sandbox.Open(ctx, sandbox.Spec{
		Mode: p.settings.Mode, Env: slices.Concat(p.settings.Env, given.variables()), Network: network, Cache: &p.cache,
		Dir: b.dir, Home: p.path(currentDir, homeDir), Parent: p.path(currentDir), Temp: temp,
		Read: slices.Concat(p.clone.Readable(), p.settings.Read, given.Read, read),
		Deny: p.denied(),
	})
	if err != nil {
		_ = removeAll(temp)
		return nil, err
	}
	return b, nil
}

// denied has Root, which may lie under a path that commands can read, such as /opt.
func (p *Prepared) denied() []string { return append([]string{p.settings.Root}, p.settings.Deny...) }

func (b *box) workspace() job.Workspace { return job.Workspace{Dir: b.dir, Temp: b.temp, Shell: b.Box} }

// forChecks is the workspace for the project's own commands. The fixer is told of a full disk by their output.
func (b *box) forChecks() job.Workspace {
	return job.Workspace{Dir: b.dir, Temp: b.temp, Shell: b.watchingRoom()}
}

func (b *box) close() error {
	b.stopServices()
	return errors.Join(b.Close(), vcs.DiskProblem(removeAll(b.temp)))
}

// run runs one of the project's own commands, for the transcript to show.
func (p *Prepared) run(ctx context.Context, in *box, line string) (job.Output, error) {
	progress.Recordf(ctx, progress.Command, "%s", line)
	output, err := in.watchingRoom().Run(ctx, job.Command{
		Line: line, Dir: p.settings.Commands.Dir, Timeout: p.settings.Timeout, OutputLimit: outputLimit,
	})
	if err == nil {
		// A message quotes only the end, where half a secret would not be known.
		output.Stdout, output.Stderr = p.scrubber.Hide(output.Stdout), p.scrubber.Hide(output.Stderr)
		progress.Recordf(ctx, progress.Output, "%s", strings.TrimSpace(output.Text()+"\n"+ending(output)))
	}
	return output, err
}

// openCopy puts a clean copy at the fixed path, applies files, and starts its services.
// Its commands can also read the given paths.
func (p *Prepared) openCopy(ctx context.Context, files []job.FileChange, read ...string) (opened *box, err error) {
	defer func() {
		if err != nil {
			_ = removeAll(p.path(currentDir))
		}
	}()
	if err := p.restore(ctx); err != nil {
		return nil, cmp.Or(context.Cause(ctx), vcs.DiskProblem(err))
	}
	if err := p.apply(ctx, files); err != nil {
		return nil, err
	}
	if opened, err = p.openBox(ctx, offline, read...); err != nil {
		return nil, err
	}
	err = p.startServices(ctx, opened)
	if err == nil {
		return opened, nil
	}
	_ = opened.close()
	failed, ok := errors.AsType[failure](err)
	switch {
	case !ok:
		return nil, err
	case len(files) > 0:
		failed.remedy = "It started on the base, so look at the change first."
		problem := failed.problem("with the change applied")
		problem.Err = failed
		return nil, problem
	}
	return nil, p.broken(failed)
}

func (p *Prepared) closeCopy(b *box) error {
	// A box that did not close may have left a process, which must never meet a later copy.
	if err := b.close(); err != nil {
		return errors.Join(err, vcs.DiskProblem(removeAll(p.path(currentDir))))
	}
	return vcs.DiskProblem(p.setUsedAside())
}
