package job

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

// Problem is a failure that a person can act on: it names the cause and the remedy.
type Problem struct {
	Kind ProblemKind
	// Cause has no full stop; Remedy is one or more whole sentences.
	Cause  string
	Remedy string
	// Err is for errors.Is and errors.As. Cause already says what matters in it.
	Err error
}

// ProblemKind decides the exit code, and how much of a run a problem ends.
type ProblemKind int

// The kinds of problem.
const (
	// Lasting fails the work in hand and would do so again.
	Lasting ProblemKind = iota
	// Transient fails the work in hand but may be gone tomorrow: an outage, a rate limit.
	Transient
	// Refused means that a service will serve no further call with these
	// settings: a wrong token, no credit, an unknown model or project.
	Refused
	// Misconfigured is bad usage, a bad config or a missing secret.
	Misconfigured
)

func (p *Problem) Error() string {
	if p.Remedy == "" {
		return p.Cause
	}
	return p.Cause + ". " + p.Remedy
}

func (p *Problem) Unwrap() error { return p.Err }

// KindOf returns the kind of the problem in err's chain; any other error is Lasting.
func KindOf(err error) ProblemKind {
	if problem, ok := errors.AsType[*Problem](err); ok {
		return problem.Kind
	}
	return Lasting
}

// CauseOf prefers the reason why ctx ended to whatever its ending broke.
func CauseOf(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// ErrBaseGone is in the chain of a failure when the base no longer has the commit that a fix was made on.
var ErrBaseGone = errors.New("the base has been rewritten or deleted")

// NoSuchProject is the problem of a name that is not among the known ones.
func NoSuchProject(name string, known []string) error {
	return Misconfiguration(fmt.Sprintf("the config has no project named %q", name),
		"Use one of: "+strings.Join(known, ", ")+".")
}

// Misconfiguration is a problem of the kind Misconfigured.
func Misconfiguration(cause, remedy string) *Problem {
	return &Problem{Kind: Misconfigured, Cause: cause, Remedy: remedy}
}

// BrokenProject is a failure to set up or check the base, before any model was asked.
type BrokenProject struct{ Err error }

func (b BrokenProject) Error() string { return b.Err.Error() }
func (b BrokenProject) Unwrap() error { return b.Err }

// FailureReason is the reason of an attempt that err has ended.
func FailureReason(err error) Reason {
	if _, broken := errors.AsType[BrokenProject](err); broken {
		return Reason{Code: ProjectBroken, Text: err.Error()}
	}
	return Reason{Code: Broke, Text: err.Error()}
}

// Worst returns the failure that decides the exit code, or nil.
func Worst(failures []error) error {
	for _, failure := range failures {
		if KindOf(failure) == Misconfigured {
			return failure
		}
	}
	if len(failures) == 0 {
		return nil
	}
	return failures[0]
}
