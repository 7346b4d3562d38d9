package fixer

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// The policy is a courtesy, not a boundary: it saves the model turns by saying
// why a command is of no use. What it misses, the sandbox stops.
const (
	refuseGit = "Refused: this would write to git. A program commits and pushes your change, so only edit files. " +
		"git diff, log, show, status, grep and blame work, and `git restore FILE` undoes an edit. " +
		"To run a test on the old code, call " + runWithoutFix + " if you have it."
	refuseForge = "Refused: there is no network and no token for the forge. " +
		"A program opens the issue and the merge request."
	refuseInstall = "Refused: there is no network, and the project's dependencies are already installed. " +
		"If the fix needs another package, say so in your last message."
	refuseShape = "Refused: a command can hold at most 100 KiB and no NUL byte. Use write_file for a long text."

	// commandLimit stays under what Linux takes as one argument.
	commandLimit = 100 << 10
	nestingLimit = 4
)

// refusal says why line should not run, or nothing.
func refusal(line string) string {
	if len(line) > commandLimit || strings.ContainsRune(line, 0) {
		return refuseShape
	}
	return judgeScript(line, 0)
}

// judgeScript passes what it cannot parse: the shell explains that better.
func judgeScript(script string, depth int) (why string) {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil || depth > nestingLimit {
		return ""
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		if call, ok := node.(*syntax.CallExpr); ok && why == "" {
			why = judge(wordsOf(call), depth)
		}
		return why == ""
	})
	return why
}

func wordsOf(call *syntax.CallExpr) []string {
	words := make([]string, len(call.Args))
	for i, word := range call.Args {
		words[i] = unquote(word.Parts)
	}
	return words
}

// unquote writes "?" for what only the running shell knows.
func unquote(parts []syntax.WordPart) string {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text.WriteString(part.Value)
		case *syntax.SglQuoted:
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			text.WriteString(unquote(part.Parts))
		default:
			text.WriteString("?")
		}
	}
	return text.String()
}

func judge(words []string, depth int) string {
	if len(words) == 0 {
		return ""
	}
	// python3.12 is python, and pip3 is pip.
	program, args := strings.TrimRight(path.Base(words[0]), "0123456789."), words[1:]
	switch program {
	case "env", "sudo", "exec", "nohup", "nice", "time", "timeout", "xargs", "command":
		wrapped := slices.IndexFunc(args, func(word string) bool { return !isOption(word) })
		if wrapped < 0 || (program == "command" && wrapped > 0) {
			return ""
		}
		return judge(args[wrapped:], depth)
	case "sh", "bash", "dash", "zsh":
		if len(args) > 1 && strings.HasPrefix(args[0], "-") && strings.HasSuffix(args[0], "c") {
			return judgeScript(args[1], depth+1)
		}
	case "python":
		if len(args) > 0 && args[0] == "-m" {
			return judge(args[1:], depth)
		}
	case "gh", "glab", "tea", "hub":
		if words[0] == program || path.IsAbs(words[0]) {
			return refuseForge
		}
	case "git":
		if writesToGit(subcommand(args)) {
			return refuseGit
		}
	default:
		if installs(program, args) {
			return refuseInstall
		}
	}
	return ""
}

// isOption recognises what stands between a wrapper and its command: a flag,
// NAME=value or a duration.
func isOption(word string) bool {
	return word == "" || strings.ContainsAny(word[:1], "-0123456789") || strings.Contains(word, "=")
}

// subcommand skips the flags before it, and the values of those known to take one.
func subcommand(args []string) (string, []string) {
	for i := 0; i < len(args); i++ {
		if among(args[i], "-C -c --git-dir --work-tree --prefix --cwd --dir --filter --workspace --directory") {
			i++
		} else if !strings.HasPrefix(args[i], "-") {
			return args[i], args[i+1:]
		}
	}
	return "", nil
}

func writesToGit(verb string, args []string) bool {
	has := func(flags string) bool {
		return slices.ContainsFunc(args, func(arg string) bool { return among(arg, flags) })
	}
	first, rest := subcommand(args)
	switch verb {
	case "checkout":
		return !has("--")
	case "restore", "apply":
		return has("--staged -S --cached --index")
	case "branch", "tag":
		return first != "" && !has("-l --list --contains --merged --no-merged --points-at")
	case "config":
		return has("--unset --unset-all unset") || (len(rest) > 0 && !has("--get --get-all --get-regexp get"))
	case "stash":
		return !among(first, "list show")
	case "remote", "worktree", "submodule", "notes":
		return first != "" && !among(first, "list show status get-url")
	}
	return among(verb, "add am bisect cherry-pick clean clone commit fetch gc init merge mv pull push "+
		"rebase reset revert rm switch update-index update-ref")
}

func installs(program string, args []string) bool {
	verb, rest := subcommand(args)
	next, _ := subcommand(rest)
	switch program {
	case "npm", "pnpm", "yarn", "bun":
		return among(verb, "install i ci add update up upgrade") || (program == "yarn" && len(args) == 0)
	case "go":
		return verb == "get" || (verb == "install" && strings.Contains(next, "@")) ||
			(verb == "mod" && among(next, "download tidy"))
	case "uv":
		return among(verb, "add sync") || (among(verb, "pip tool") && among(next, "install sync"))
	case "pip", "pipx", "pipenv", "poetry", "pdm", "conda", "mamba", "micromamba", "gem", "bundle", "cargo", "composer",
		"apt", "apt-get", "apk", "dnf", "yum", "brew":
		return among(verb, "install add require update upgrade")
	}
	return false
}

func among(word, list string) bool { return slices.Contains(strings.Fields(list), word) }
