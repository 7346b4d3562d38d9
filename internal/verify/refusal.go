package verify

import (
	"regexp"
	"slices"
	"strings"

	"autofixd/internal/verify/runner"
)

// refusal is how programs word something that the sandbox keeps from them. Only
// advice follows from it, never a verdict.
type refusal struct {
	words        *regexp.Regexp
	what, remedy string
}

// refusals has the narrowest first.
var refusals = []refusal{
	{
		regexp.MustCompile(`(?i)docker\.sock|Docker (?:daemon|environment)|container runtime`),
		"Docker", "Start what the tests need under `services`.",
	},
	{
		regexp.MustCompile(`(?i)ENETUNREACH|EAI_AGAIN|ENOTFOUND|network is unreachable|failure in name resolution|` +
			`name or service not known|could not resolve host|UnknownHostException|dial tcp: lookup`),
		"the network", "Download what the tests need in `setup`, or start it under `services`.",
	},
	{
		regexp.MustCompile(`(?i)EACCES|EROFS|permission denied|read-only file system|AccessDeniedException`),
		"a file outside its folders",
		"Have the tests write in the repository, the home or the temporary folder, " +
			"and name what they must read under `sandbox.read`.",
	},
	{
		regexp.MustCompile(`(?i)\bEPERM\b|operation not permitted|out of pty devices`),
		"a system call", "`autofixd doctor` says what this host's sandbox refuses, and what to do about it.",
	},
}

// refusalIn says what the sandbox seems to have refused in a failure's output, and the remedy. It may be empty.
func (v *Verifier) refusalIn(output string) string {
	i := slices.IndexFunc(refusals, func(r refusal) bool { return r.words.MatchString(output) })
	if i < 0 || v.settings.Unconfined {
		return ""
	}
	return "A failure on the base looks like the sandbox refusing " + refusals[i].what + ". " + refusals[i].remedy
}

// refusalsOf is refusalIn for each failure of a run, with nothing said twice.
func (v *Verifier) refusalsOf(failures []runner.Test, others ...string) string {
	var said []string
	for _, test := range failures {
		others = append(others, test.Output)
	}
	for _, output := range others {
		if advice := v.refusalIn(output); advice != "" && !slices.Contains(said, advice) {
			said = append(said, advice)
		}
	}
	return strings.Join(said, " ")
}
