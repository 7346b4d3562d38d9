package repo

import (
	"context"
)

// FreeBranch returns the first name for an error's branch that the remote lacks, and that has not been used.
func (r *Repo) FreeBranch(ctx context.Context, shortID string, used func(branch string) bool) (string, error) {
	branches, err := r.Branches(ctx)
	if err != nil {
		return "", err
	}
	for attempt := 1; ; attempt++ {
		name := r.prefix.Branch(shortID, attempt)
		if _, exists := branches[name]; !exists && !used(name) {
			return name, nil
		}
	}
}
