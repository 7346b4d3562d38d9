package local

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"autofixd/internal/forge"
	"autofixd/internal/job"
	"autofixd/internal/text/clip"
)

const pageLimit = 8 << 20

var (
	pageName    = regexp.MustCompile(`^([1-9]\d{0,8})\.md$`)
	frontAndGap = regexp.MustCompile(`(?s)^\s*---[ \t]*(\n.*?\n)---[ \t]*(?:\n+|$)`)
)

// page is one numbered file.
type page struct {
	number int
	path   string
	head   frontMatter
	body   string
	// front is head as it was read, with whatever a person has added.
	front string
}

type frontMatter struct {
	Title   string      `yaml:"title"`
	State   forge.State `yaml:"state,omitempty"`
	Branch  string      `yaml:"branch,omitempty"`
	Base    string      `yaml:"base,omitempty"`
	Labels  []string    `yaml:"labels,omitempty,flow"`
	Created time.Time   `yaml:"created"`
}

// readFolder returns a folder's pages by number, passing over other files such
// as an editor's backups. A page that cannot be read is an error: to skip it
// would be to open it again.
func readFolder(dir string) ([]page, error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, &job.Problem{Kind: job.Refused, Err: err,
			Cause:  fmt.Sprintf("cannot list the local forge (%v)", err),
			Remedy: "Check that it is a folder that autofixd's user may read."}
	}
	var pages []page
	for _, entry := range entries {
		name := pageName.FindStringSubmatch(entry.Name())
		if name == nil {
			continue
		}
		next := page{path: filepath.Join(dir, entry.Name())}
		next.number, _ = strconv.Atoi(name[1])
		if err := next.read(); err != nil {
			return nil, &job.Problem{Kind: job.Refused, Err: err,
				Cause: fmt.Sprintf("cannot read %s (%s)", next.path, clip.Line(err.Error(), 300)),
				Remedy: "Correct the file: it is UTF-8 and starts with YAML between two lines of ---, " +
					"where state is opened, closed or merged."}
		}
		pages = append(pages, next)
	}
	slices.SortFunc(pages, func(a, b page) int { return a.number - b.number })
	return pages, nil
}

func (p *page) read() error {
	file, err := os.Open(p.path)
	if err != nil {
		return err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, pageLimit+1))
	if err != nil {
		return err
	}
	if len(data) > pageLimit {
		return fmt.Errorf("it is over the limit of %d MiB", pageLimit>>20)
	}
	text := strings.ReplaceAll(strings.TrimPrefix(string(data), "\ufeff"), "\r\n", "\n")
	front := frontAndGap.FindStringSubmatch(text)
	if front == nil {
		return errors.New("it has no front matter")
	}
	if err := yaml.Unmarshal([]byte(front[1]), &p.head); err != nil {
		return err
	}
	p.front, p.body = front[1], text[len(front[0]):]
	switch state := forge.State(strings.ToLower(string(p.head.State))); state {
	case "", "open":
		p.head.State = forge.Opened
	case forge.Opened, forge.Closed, forge.Merged:
		p.head.State = state
	default:
		return fmt.Errorf("its state is %q", p.head.State)
	}
	return nil
}

func (p page) write() error {
	front, err := yaml.Marshal(p.head)
	if err != nil {
		return err
	}
	return p.writeUnder(front)
}

// writeUnder changes the whole file or nothing, whenever the process is killed.
func (p page) writeUnder(front []byte) error {
	dir := filepath.Dir(p.path)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	// One fixed name, so that the next write clears what a kill left behind.
	file, err := os.Create(filepath.Join(dir, ".unfinished"))
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = fmt.Fprintf(file, "---\n%s---\n\n%s\n", front, strings.TrimRight(p.body, "\n"))
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), p.path)
}

func cannotWrite(path string, err error) error {
	return &job.Problem{Kind: job.Transient, Err: err,
		Cause:  "cannot write " + path + " (" + err.Error() + ")",
		Remedy: "Check that the disk has room and that autofixd's user may write there."}
}
