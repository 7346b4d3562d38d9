package job

import "strings"

// Missing is something that a developer's clone has and that autofixd could not get.
type Missing struct {
	// What names it: "the submodule vendor/lib".
	What string
	// Paths are where it belongs, from the repository's root.
	Paths []string
	// InLFS is set for files of which the copy has only the pointers.
	InLFS bool
	// Cause has no full stop; Remedy is one or more whole sentences.
	Cause, Remedy string
}

// Lack says what is missing and why, with no full stop.
func (m Missing) Lack() string { return "the copy lacks " + m.What + ": " + m.Cause }

func (m Missing) String() string { return m.Lack() + ". " + m.Remedy }

// Lacking returns a problem on the base that names first what the copy lacks, as its likely cause.
func (p *Problem) Lacking(missing []Missing) *Problem {
	var lacks, remedies string
	for _, each := range missing {
		lacks += each.Lack() + "; "
		if !strings.Contains(remedies, each.Remedy) {
			remedies += each.Remedy + " "
		}
	}
	return &Problem{Kind: p.Kind, Err: p.Err, Cause: lacks + p.Cause, Remedy: strings.TrimSpace(remedies + p.Remedy)}
}
