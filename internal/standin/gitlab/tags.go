package gitlab

import (
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// tagLines advertises each tag, and after an annotated one its commit.
func (r repository) tagLines() (lines []string, err error) {
	refs, err := r.IterReferences()
	if err != nil {
		return nil, err
	}
	err = refs.ForEach(func(ref *plumbing.Reference) error {
		if !ref.Name().IsTag() {
			return nil
		}
		lines = append(lines, ref.String())
		if tag, err := object.GetTag(r, ref.Hash()); err == nil {
			lines = append(lines, tag.Target.String()+" "+ref.Name().String()+"^{}")
		}
		return nil
	})
	return lines, err
}
