package workspace

import (
	"fmt"
	"strings"
	"time"

	"autofixd/internal/job"
)

// quotedOutput is how much of the end of a command's output a message holds.
const quotedOutput = 1500

// Broken is the cause of a Problem when setup or a service fails on the base,
// so that no fix could be checked.
type Broken struct {
	// Step is "setup", or "service" and its name.
	Step   string
	Output string
}

func (b *Broken) Error() string { return b.Step + " fails on the base" }

// failure is a step that went wrong. Only its caller knows whether the base is to blame.
type failure struct {
	step, how, output, remedy string
}

func (f failure) Error() string { return f.step + " " + f.how }

// ServiceOutput marks, for the checks, a service that a change keeps from starting.
func (f failure) ServiceOutput() string { return f.output }

func (f failure) problem(where string) *job.Problem {
	cause := fmt.Sprintf("%s, %s", where, f)
	end := strings.TrimSpace(f.output)
	if len(end) > quotedOutput {
		end = "…" + strings.ToValidUTF8(end[len(end)-quotedOutput:], "")
	}
	if end != "" {
		cause += ":\n" + strings.TrimSuffix(end, ".")
	}
	return &job.Problem{Kind: job.Lasting, Cause: cause, Remedy: f.remedy}
}

func (p *Prepared) broken(f failure) error {
	problem := f.problem(fmt.Sprintf("on %s at %.8s", p.base.Branch, p.base.Commit))
	problem.Err = &Broken{Step: f.step, Output: f.output}
	return problem.Lacking(p.Missing())
}

func ending(output job.Output) string {
	if output.TimedOut {
		return fmt.Sprintf("timed out after %s", output.Took.Round(time.Second))
	}
	return fmt.Sprintf("exited with code %d", output.ExitCode)
}
