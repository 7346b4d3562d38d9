package verify

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"autofixd/internal/run/progress"
	"autofixd/internal/verify/runner"
)

// keptFormat changes when kept results would be misread.
const keptFormat = 5

// kept is what one run leaves to the next about the base.
type kept struct {
	// Commands stands for the settings that the results were had with.
	Commands string
	// GreenAt is a commit on which nothing failed, and Suite its results. No other result outlives
	// its run: a full disk or an outage would be kept as the truth about the base.
	GreenAt string
	Suite   runner.Results
	// StayRed failed in the suite and again alone, and have failed the same way on each base since.
	StayRed []runner.Test
}

func (v *Verifier) keptFile() string { return filepath.Join(v.copies.CacheDir(), "baseline.json") }

func (v *Verifier) commandsKey() string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%d %q %q", keptFormat, v.settings.Commands, v.settings.JUnit)))
}

// readKept is empty for a file that a crash cut short.
func (v *Verifier) readKept() kept {
	var found kept
	content, err := os.ReadFile(v.keptFile())
	if err != nil || json.Unmarshal(content, &found) != nil || found.Commands != v.commandsKey() {
		return kept{}
	}
	return found
}

func (v *Verifier) keep(ctx context.Context) {
	now := kept{Commands: v.commandsKey(), StayRed: v.base.stayRed}
	if v.base.green {
		now.GreenAt, now.Suite = v.commit, v.base.Suite
	}
	content, err := json.Marshal(now)
	if err := errors.Join(err, os.WriteFile(v.keptFile(), content, 0o600)); err != nil {
		progress.Recordf(ctx, progress.Warning, "The base's results are not kept for the next run: %v", err)
	}
}

// stillRed returns those of a suite's tests that stayed red before, and fail as they did then.
func (k kept) stillRed(suite runner.Results) []runner.Test {
	before := runner.Results{Tests: k.StayRed}.ByKey()
	return where(red(suite.Tests), func(now runner.Test) bool {
		old, listed := before[now.Key]
		return listed && old.Status == now.Status && slices.Equal(failureWords(old), failureWords(now))
	})
}
