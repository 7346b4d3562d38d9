package sandbox

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/run/progress"
	"autofixd/internal/text/clip"
)

const (
	defaultOutputLimit = 1 << 20

	// drainLimit matters only when a command has passed its output to a process
	// that is not its own, such as a service.
	drainLimit = 10 * time.Second
)

// Run runs a command with no input and returns once all its processes are gone.
// A command that a signal ended has the exit code 128 plus the signal's number.
func (b *Box) Run(ctx context.Context, command job.Command) (job.Output, error) {
	process, err := b.Start(ctx, command)
	if err != nil {
		return job.Output{}, err
	}
	defer process.closePipes()
	_ = process.Stdin.Close()

	limit := cmp.Or(max(command.OutputLimit, 0), defaultOutputLimit)
	stdout, stderr := clip.NewBuffer(limit), clip.NewBuffer(limit)
	activity := progress.Activity{What: cmp.Or(command.Title, strings.Join(command.Args, " "), command.Line)}
	defer activity.Begin(ctx)()
	var copying sync.WaitGroup
	copying.Go(func() { _, _ = io.Copy(io.MultiWriter(stdout, activity.Stream()), process.Stdout) })
	copying.Go(func() { _, _ = io.Copy(io.MultiWriter(stderr, activity.Stream()), process.Stderr) })

	output, err := process.Wait()
	defer time.AfterFunc(drainLimit, process.closePipes).Stop()
	copying.Wait()
	if process.overran {
		fmt.Fprintf(stderr, "\nautofixd: stopped the command, which had more than %d processes and threads\n",
			b.limits.Tasks)
	}
	output.Stdout, output.Stderr = stdout.String(), stderr.String()
	return output, err
}
