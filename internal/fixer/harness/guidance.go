package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"autofixd/internal/llm"
	"autofixd/internal/run/progress"
	"autofixd/internal/text/clip"
)

const (
	notesLimit       = 32 << 10
	skillLimit       = 100
	skillNameLimit   = 64
	descriptionLimit = 1024
	// skillDepth allows for skills that are sorted into groups.
	skillDepth = 3
)

// Guidance is what a repository tells coding agents.
type Guidance struct {
	// Notes are AGENTS.md files, from the root down to the project's folder.
	Notes  []Instructions
	Skills []llm.Skill
}

// Instructions is one AGENTS.md.
type Instructions struct{ Path, Text string }

// ReadGuidance follows links that stay in the workspace: AGENTS.md and skill
// folders are often links to one another. A file that it cannot use is a warning.
func ReadGuidance(ctx context.Context, workspace, projectDir string) (Guidance, error) {
	root, err := os.OpenRoot(workspace)
	if err != nil {
		return Guidance{}, fmt.Errorf("cannot open the workspace: %w", err)
	}
	defer root.Close()
	var found Guidance
	// Upwards, so that the project's own skill wins over another of its name.
	for dir := path.Clean("/" + projectDir); ; dir = path.Dir(dir) {
		name := path.Join(".", dir, "AGENTS.md")
		if text, ok := readOptional(ctx, root, name); ok {
			found.Notes = slices.Insert(found.Notes, 0, Instructions{name, clip.Middle(text, notesLimit)})
		}
		for _, home := range []string{"skills", ".agents/skills", ".claude/skills"} {
			found.addSkills(ctx, root, path.Join(".", dir, home), skillDepth)
		}
		if dir == "/" {
			return found, nil
		}
	}
}

func (g *Guidance) addSkills(ctx context.Context, root *os.Root, dir string, depth int) {
	if info, err := root.Stat(dir); err != nil || !info.IsDir() {
		return
	}
	if text, ok := readOptional(ctx, root, path.Join(dir, "SKILL.md")); ok {
		skill, err := parseSkill(dir, text)
		if err == nil && len(g.Skills) == skillLimit {
			err = fmt.Errorf("only %d are offered", skillLimit)
		}
		if err != nil {
			progress.Recordf(ctx, progress.Warning, "The skill in %s is left out: %v", dir, err)
		} else if !slices.ContainsFunc(g.Skills, func(other llm.Skill) bool { return other.Name == skill.Name }) {
			g.Skills = append(g.Skills, skill)
		}
		return
	}
	if depth > 0 {
		entries, _ := fs.ReadDir(root.FS(), dir)
		for _, entry := range entries {
			g.addSkills(ctx, root, path.Join(dir, entry.Name()), depth-1)
		}
	}
}

func parseSkill(dir, text string) (llm.Skill, error) {
	rest, opened := strings.CutPrefix(text, "---\n")
	frontMatter, _, closed := strings.Cut(rest, "\n---")
	if !opened || !closed {
		return llm.Skill{}, errors.New("its SKILL.md has no front matter")
	}
	var fields struct{ Name, Description string }
	if err := yaml.Unmarshal([]byte(frontMatter), &fields); err != nil {
		return llm.Skill{}, err
	}
	skill := llm.Skill{
		Name:        cmp.Or(clip.Line(fields.Name, skillNameLimit), path.Base(dir)),
		Description: clip.Line(fields.Description, descriptionLimit),
		Path:        dir,
	}
	if skill.Description == "" {
		return llm.Skill{}, errors.New("its SKILL.md has no description")
	}
	return skill, nil
}

// readOptional returns a file's text without a byte-order mark or CRLF.
func readOptional(ctx context.Context, root *os.Root, name string) (string, bool) {
	text, err := ReadFile(root, name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		progress.Recordf(ctx, progress.Warning, "%s is left out: %v", name, err)
	}
	return strings.ReplaceAll(strings.TrimPrefix(text, "\uFEFF"), "\r\n", "\n"), err == nil
}
