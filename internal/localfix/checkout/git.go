package checkout

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"

	"autofixd/internal/text/clip"
)

// redirecting are the variables that would lead git away from its folder. A hook
// or an alias has them set.
const redirecting = "GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_COMMON_DIR GIT_OBJECT_DIRECTORY " +
	"GIT_ALTERNATE_OBJECT_DIRECTORIES GIT_PREFIX"

// git runs commands in one folder.
type git struct {
	dir string
	env []string
}

func newGit(dir string, environ []string) git {
	env := slices.DeleteFunc(slices.Clone(environ), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(strings.Fields(redirecting), name)
	})
	// Git would otherwise refresh the index, and fetch what a partial clone lacks.
	return git{dir, append(env, "GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1")}
}

func (g git) in(dir string, env ...string) git { return git{dir, slices.Concat(g.env, env)} }

func (g git) run(ctx context.Context, input io.Reader, args ...string) (string, error) {
	command := exec.CommandContext(ctx, "git", append([]string{"-c", "core.fsmonitor=false"}, args...)...)
	var complaint bytes.Buffer
	command.Dir, command.Env, command.Stdin, command.Stderr = g.dir, g.env, input, &complaint
	output, err := command.Output()
	switch {
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case err != nil && complaint.Len() > 0:
		return "", fmt.Errorf("git %s: %s", args[0], clip.Line(complaint.String(), 400))
	case err != nil:
		return "", fmt.Errorf("git %s: %w", args[0], err)
	}
	return string(output), nil
}

func (g git) line(ctx context.Context, args ...string) (string, error) {
	output, err := g.run(ctx, nil, args...)
	return strings.TrimSuffix(output, "\n"), err
}

// fields reads the output of a command that was given -z.
func (g git) fields(ctx context.Context, args ...string) ([]string, error) {
	output, err := g.run(ctx, nil, args...)
	return strings.FieldsFunc(output, func(r rune) bool { return r == 0 }), err
}

// head is empty before the first commit.
func (g git) head(ctx context.Context) string {
	commit, _ := g.line(ctx, "rev-parse", "--quiet", "--verify", "HEAD^{commit}")
	return commit
}
