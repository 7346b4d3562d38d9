package workspace

import (
	"context"
	"testing"

	"autofixd/internal/job"
)

type endsWith job.Output

func (e endsWith) Run(context.Context, job.Command) (job.Output, error) { return job.Output(e), nil }

func TestAFailureOnAFullDiskIsNoResult(t *testing.T) {
	full := endsWith{ExitCode: 1, Stderr: "OSError: [Errno 28] No space left on device"}
	for name, c := range map[string]struct {
		output  endsWith
		free    uint64
		problem bool
	}{
		"it says so, and has cleaned up":     {full, 2 << 20, true},
		"it says nothing, and there is none": {endsWith{ExitCode: 1}, 4096, true},
		"a test about a full disk fails":     {full, 8 << 30, false},
		"another failure, with little room":  {endsWith{ExitCode: 1}, 2 << 20, false},
		"it passes all the same":             {endsWith{}, 0, false},
	} {
		free := func(string) (uint64, error) { return c.free, nil }
		_, err := roomShell{c.output, []string{"work"}, free}.Run(t.Context(), job.Command{})
		if (err != nil) != c.problem || c.problem && job.KindOf(err) != job.Transient {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
