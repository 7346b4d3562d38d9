package local

import (
	"os"
	"path/filepath"
	"strconv"

	"autofixd/internal/forge"
)

// Post is an issue or a merge request with its comments, in Markdown, for a person to read.
type Post struct {
	Kind, Title, Branch, Base, Body string
	Number                          int
	State                           forge.State
	Comments                        []string
}

// Read returns the post whose address is path. Any other file does not exist to it.
func Read(path string) (Post, error) {
	folder, name := filepath.Dir(path), pageName.FindStringSubmatch(filepath.Base(path))
	kind, comments := "Issue", "issue-"
	if filepath.Base(folder) == mergeRequestsFolder {
		kind, comments = "Merge request", "merge-request-"
	} else if filepath.Base(folder) != issuesFolder {
		name = nil
	}
	if name == nil {
		return Post{}, os.ErrNotExist
	}
	one := page{path: path}
	if err := one.read(); err != nil {
		return Post{}, err
	}
	post := Post{
		Kind: kind, Title: one.head.Title, Branch: one.head.Branch, Base: one.head.Base, Body: one.body,
		State: one.head.State,
	}
	post.Number, _ = strconv.Atoi(name[1])
	pages, err := readFolder(filepath.Join(filepath.Dir(folder), "comments", comments+name[1]))
	for _, comment := range pages {
		post.Comments = append(post.Comments, comment.body)
	}
	return post, err
}
