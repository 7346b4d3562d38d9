package approval

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"autofixd/internal/job"
	"autofixd/internal/system/disk"
)

// gitVerb is a subcommand that only reads.
type gitVerb struct {
	usage
	// forced are flags that keep it from starting a program that a config names,
	// be it a submodule's.
	forced string
}

func readOnlyGit(verb string) (gitVerb, bool) {
	const (
		diffFlags = "cached staged stat shortstat numstat summary name-only name-status patch no-patch unified " +
			"word-diff check color no-color " +
			"ignore-all-space ignore-space-change find-renames no-renames diff-filter function-context exit-code " +
			"quiet no-ext-diff"
		diffForced = "--no-ext-diff --no-textconv --ignore-submodules=all"
	)
	history := gitVerb{forced: diffForced, usage: usage{
		short: "bipswMUW" + digits, shortValued: "nSGL",
		longValued: "author grep since until after before max-count skip date",
		long: diffFlags +
			" oneline format pretty graph decorate all follow reverse first-parent merges no-merges abbrev-commit",
	}}
	known, ok := map[string]gitVerb{
		"log":  history,
		"show": history,
		"diff": {usage{short: "bpswMRUW" + digits, long: diffFlags}, diffForced},
		"status": {
			usage{short: "bsu", long: "short branch porcelain untracked-files ignored"}, "--ignore-submodules=all",
		},
		"blame": {
			usage{short: "elnswCM", shortValued: "L", long: "porcelain line-porcelain", longValued: "date"},
			"--no-textconv",
		},
		"ls-files":  {usage: usage{short: "cdmos", long: "cached deleted modified others stage exclude-standard"}},
		"ls-tree":   {usage: usage{short: "dlrt", long: "name-only long"}},
		"rev-parse": {usage: usage{long: "abbrev-ref short show-toplevel verify"}},
		"grep": {usage: usage{
			short: "cEFhHiIlLnoPpvwW" + digits, shortValued: "ABCe", pattern: true,
			long: "cached count extended-regexp files-with-matches fixed-strings heading ignore-case line-number " +
				"name-only word-regexp",
		}},
	}[verb]
	return known, ok
}

// git returns the command with nothing left to a config or a hook that the
// model could have written, and its revisions and paths.
func (a Allowlist) git(args []string) (job.Command, []string, error) {
	if len(args) > 0 && args[0] == "--no-pager" {
		args = args[1:]
	}
	if len(args) == 0 {
		return job.Command{}, nil, errors.New("git alone is not on the list")
	}
	verb, ok := readOnlyGit(args[0])
	if !ok {
		return job.Command{}, nil, fmt.Errorf("%q is not on the list", "git "+args[0])
	}
	if !a.gitConfig.known || readGitConfig(a.dir) != a.gitConfig {
		return job.Command{}, nil,
			errors.New("git's config, which can name programs to run, is not the one that the workspace was given")
	}
	paths, err := verb.paths(args[1:])
	return job.Command{
		Args: slices.Concat(
			strings.Fields("git --no-pager -c core.hooksPath=/dev/null -c core.fsmonitor=false -c gpg.program=false "+
				"-c gpg.ssh.program=false -c gpg.x509.program=false"),
			args[:1], strings.Fields(verb.forced), args[1:]),
		// With GIT_DIR, git looks for no other repository, such as one laid out in the root.
		Env: []string{
			"GIT_DIR=.git", "GIT_WORK_TREE=.", "GIT_CONFIG_GLOBAL=/dev/null", "GIT_CONFIG_NOSYSTEM=1",
			"GIT_OPTIONAL_LOCKS=0",
		},
	}, paths, err
}

// gitConfig is compared and never obeyed. No flag makes git skip a repository's
// own config, so git is on the list only while that is unchanged.
type gitConfig struct {
	text string
	// known is false where git would take settings from another file too.
	known bool
}

func readGitConfig(dir string) gitConfig {
	const limit = 64 << 10
	root, err := os.OpenRoot(dir)
	if err != nil {
		return gitConfig{}
	}
	defer root.Close()
	if _, err := root.Lstat(".git/commondir"); !errors.Is(err, fs.ErrNotExist) {
		return gitConfig{}
	}
	file, _, err := disk.OpenRegular(root, ".git/config", os.O_RDONLY)
	if err != nil {
		return gitConfig{}
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, limit))
	lower := strings.ToLower(string(text))
	return gitConfig{
		string(text), err == nil && len(text) < limit && !strings.Contains(lower, "[include") &&
			!strings.Contains(lower, "worktreeconfig"),
	}
}
