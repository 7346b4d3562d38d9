package fixer

import (
	"crypto/sha256"
	"fmt"
	"regexp"

	"autofixd/internal/job"
	"autofixd/internal/llm"
)

// timings differ between two runs of a test that say the same.
var timings = regexp.MustCompile(`\d+(\.\d+)? ?(ms|s)\b|duration_ms:? [\d.]+|\d\d:\d\d:\d\d`)

type headway int

const (
	advanced headway = iota
	repeated
	stuck
)

// repeats notices a model that goes in circles: a turn in which every call has
// given its result before, with no edit since. A turn that does anything new
// is progress, because a command can edit files too.
type repeats struct {
	seen        map[[sha256.Size]byte]bool
	novel, told bool
}

func (r *repeats) sawCommands(commands []string, outputs []job.Output) {
	for i, output := range outputs {
		r.saw(fmt.Sprintf("%q %d %q", commands[i], output.ExitCode, timings.ReplaceAllString(output.Text(), "")))
	}
}

func (r *repeats) sawFunction(call llm.Call, result string, edited bool) {
	if edited {
		*r = repeats{novel: true}
		return
	}
	r.saw(fmt.Sprintf("%q %q %q", call.Name, call.Arguments, result))
}

func (r *repeats) saw(callAndResult string) {
	if r.seen == nil {
		r.seen = map[[sha256.Size]byte]bool{}
	}
	if key := sha256.Sum256([]byte(callAndResult)); !r.seen[key] {
		r.seen[key], r.novel = true, true
	}
}

// endTurn judges whole turns, so that the model reads the warning before it can be stopped.
func (r *repeats) endTurn() headway {
	switch {
	case r.novel:
		r.novel, r.told = false, false
		return advanced
	case r.told:
		return stuck
	}
	r.told = true
	return repeated
}
