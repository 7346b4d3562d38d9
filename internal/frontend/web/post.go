package web

import (
	"bytes"
	"cmp"
	_ "embed"
	"errors"
	"html/template"
	"io"
	"io/fs"
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/util"

	"autofixd/internal/forge/local"
	"autofixd/internal/job"
	"autofixd/internal/system/disk"
)

//go:embed post.html
var postTemplate string

type postView struct {
	local.Post
	DryRun bool
	// Standing is zero unless the data folder has the post's case.
	Standing job.Standing
}

// showPost serves an issue or merge request of the local forge, or of a dry run.
func (s Site) showPost(w http.ResponseWriter, r *http.Request) {
	text, err := s.renderPost(r)
	if err != nil {
		s.fail(w, err)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_, _ = io.WriteString(w, text)
}

func (s Site) renderPost(r *http.Request) (string, error) {
	path, missing := filepath.Clean(r.FormValue("file")), refusal{http.StatusNotFound, "The local forge has no such page."}
	holds := func(folder string) bool {
		_, inside := disk.Below(folder, path)
		return inside
	}
	dry := holds(s.Store.RunsDir())
	if !dry && !slices.ContainsFunc(s.ForgeDirs, holds) {
		return "", missing
	}
	post, err := local.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", missing
	}
	outlook, unread := s.Requests.Outlook(r.Context())
	if err := cmp.Or(err, unread); err != nil {
		return "", err
	}
	view := postView{Post: post, DryRun: dry}
	for _, standing := range outlook.Standings {
		if standing.MergeRequestURL == path || standing.IssueURL == path {
			view.Standing = standing
		}
	}
	page := template.Must(template.New("post").Funcs(template.FuncMap{"markdown": markdown}).Parse(postTemplate))
	var text strings.Builder
	err = page.Execute(&text, view)
	return s.Scrubber.Hide(text.String()), err
}

// markdown leaves out all HTML but the folds that autofixd writes.
func markdown(source string) (template.HTML, error) {
	var out bytes.Buffer
	err := goldmark.New(
		goldmark.WithExtensions(extension.Table, extension.TaskList),
		goldmark.WithRendererOptions(renderer.WithNodeRenderers(util.Prioritized(folds{}, 1))),
	).Convert([]byte(source), &out)
	return template.HTML(out.String()), err //nolint:gosec // goldmark escapes text, and drops unsafe links
}

var fold = regexp.MustCompile(`^(?:<details><summary>[\w ,.:']*</summary>|</details>)\s*$`)

type folds struct{}

func (folds) RegisterFuncs(register renderer.NodeRendererFuncRegisterer) {
	register.Register(ast.KindHTMLBlock,
		func(out util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
			if block := node.Lines().Value(source); entering && fold.Match(block) {
				_, _ = out.Write(block)
			}
			return ast.WalkContinue, nil
		})
}
