// Package local is a forge made of Markdown files, for a plain git remote and
// for dry runs:
//
//	issues/1.md
//	comments/issue-1/1.md
//	merge-requests/1.md
//	comments/merge-request-1/1.md
//
// A person closes or merges by editing the state in a file's front matter.
package local

import (
	"context"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"autofixd/internal/forge"
	"autofixd/internal/forge/marker"
)

const (
	issuesFolder        = "issues"
	mergeRequestsFolder = "merge-requests"
)

// Forge keeps its files in one folder, which it makes at the first write.
type Forge struct {
	dir string
	now func() time.Time
	// writing makes looking and writing one step. Other processes are kept out
	// by the run's lock.
	writing sync.Mutex
}

// New returns the forge in dir.
func New(dir string, now func() time.Time) *Forge {
	if absolute, err := filepath.Abs(dir); err == nil {
		dir = absolute
	}
	return &Forge{dir: dir, now: now}
}

// ListOwn implements forge.Forge. No stranger writes here, so a marker is enough.
func (f *Forge) ListOwn(context.Context, []string) (forge.Record, error) {
	issues, err := readFolder(filepath.Join(f.dir, issuesFolder))
	if err != nil {
		return forge.Record{}, err
	}
	requests, err := readFolder(filepath.Join(f.dir, mergeRequestsFolder))
	if err != nil {
		return forge.Record{}, err
	}
	record := forge.Record{Author: "local", InDataFolder: true}
	for _, page := range issues {
		if issue := page.issue(); len(issue.Keys) > 0 {
			record.Issues = append(record.Issues, issue)
		}
	}
	for _, page := range requests {
		if request := page.mergeRequest(); len(request.Keys) > 0 {
			record.MergeRequests = append(record.MergeRequests, request)
		}
	}
	return record, nil
}

// ListTheirs implements forge.Forge. A person's merge request is a page with no marker.
func (f *Forge) ListTheirs(_ context.Context, wanted func(text string) bool) (theirs []forge.Theirs, _ error) {
	requests, err := readFolder(filepath.Join(f.dir, mergeRequestsFolder))
	for _, page := range requests {
		text := page.head.Title + "\n" + page.body + "\n" + page.head.Branch
		if page.head.State == forge.Opened && len(marker.Keys(page.body)) == 0 && wanted(text) {
			theirs = append(theirs, forge.Theirs{URL: page.path, Author: "someone", Text: text})
		}
	}
	return theirs, err
}

// OpenIssue implements forge.Forge.
func (f *Forge) OpenIssue(ctx context.Context, issue forge.NewIssue) (forge.Issue, error) {
	head := frontMatter{Title: issue.Title, State: forge.Opened, Labels: []string{forge.Label}}
	page, err := f.addMarked(ctx, issuesFolder, head, issue.Body, issue.Token)
	return page.issue(), err
}

// Comment implements forge.Forge. The issue need not be here: in a dry run it is
// on the real forge.
func (f *Forge) Comment(ctx context.Context, issue int, token marker.Key, body string) error {
	number := strconv.Itoa(issue)
	_, err := f.addMarked(ctx, filepath.Join("comments", "issue-"+number),
		frontMatter{Title: "Comment on issue " + number}, body, token)
	return err
}

// OpenMergeRequest implements forge.Forge.
func (f *Forge) OpenMergeRequest(ctx context.Context, request forge.NewMergeRequest) (forge.MergeRequest, error) {
	head := frontMatter{
		Title: request.FullTitle(), State: forge.Opened, Branch: request.Branch, Base: request.Base,
		Labels: []string{forge.Label},
	}
	added, err := f.add(ctx, mergeRequestsFolder, page{head: head, body: request.Body},
		func(old page) bool { return old.head.Branch == request.Branch }, nil)
	return added.mergeRequest(), err
}

// CommentWithLabel implements forge.Forge. The merge request need not be here: in a dry run
// it is on the real forge, and only the note's own page shows the label.
func (f *Forge) CommentWithLabel(ctx context.Context, note forge.LabelledComment) error {
	body, err := note.Marked(false)
	if err != nil {
		return err
	}
	number := strconv.Itoa(note.MergeRequest)
	fresh := page{
		head: frontMatter{Title: "Note on merge request " + number, Labels: relabelled(nil, note)}, body: body,
	}
	_, err = f.add(ctx, commentsOn(note.MergeRequest), fresh,
		func(old page) bool { return marker.Carries(old.body, note.Token) },
		// The label is set first, so that a note which is found proves that all is done.
		func() error { return relabel(filepath.Join(f.dir, mergeRequestsFolder), note) })
	return err
}

func (f *Forge) addMarked(
	ctx context.Context, folder string, head frontMatter, body string, token marker.Key,
) (page, error) {
	body, err := marker.Add(body, token)
	if err != nil {
		return page{}, err
	}
	return f.add(ctx, folder, page{head: head, body: body}, func(old page) bool {
		return marker.Carries(old.body, token)
	}, nil)
}

// add writes fresh under the next number, unless the folder has the same page.
// first, if any, runs just before that write.
func (f *Forge) add(
	ctx context.Context, folder string, fresh page, same func(page) bool, first func() error,
) (page, error) {
	if ctx.Err() != nil {
		return page{}, context.Cause(ctx)
	}
	f.writing.Lock()
	defer f.writing.Unlock()
	dir := filepath.Join(f.dir, folder)
	pages, err := readFolder(dir)
	if err != nil {
		return page{}, err
	}
	fresh.number = 1
	for _, old := range pages {
		if same(old) {
			return old, nil
		}
		fresh.number = old.number + 1
	}
	if first != nil {
		if err := first(); err != nil {
			return page{}, err
		}
	}
	fresh.path = filepath.Join(dir, strconv.Itoa(fresh.number)+".md")
	fresh.head.Created = f.now().UTC().Truncate(time.Second)
	if err := fresh.write(); err != nil {
		return page{}, cannotWrite(fresh.path, err)
	}
	return fresh, nil
}

func (p page) issue() forge.Issue {
	return forge.Issue{
		Number: p.number, URL: p.path, Title: p.head.Title, Open: p.head.State == forge.Opened,
		Keys: marker.Keys(p.body), Created: p.head.Created,
	}
}

func (p page) mergeRequest() forge.MergeRequest {
	return forge.MergeRequest{
		Number: p.number, URL: p.path, Title: p.head.Title, Branch: p.head.Branch,
		State: p.head.State, Draft: strings.HasPrefix(p.head.Title, forge.DraftPrefix),
		Keys: marker.Keys(p.body), Created: p.head.Created,
	}
}
