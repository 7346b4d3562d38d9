package detect

import (
	"encoding/json"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
)

// deepestScript bounds scripts that start each other.
const deepestScript = 4

var (
	comment     = regexp.MustCompile(`(?m)^\s*@?#.*$`)
	wordBreak   = regexp.MustCompile(`[\s"'();&|]+`)
	nodeManager = regexp.MustCompile(`\b(npm|pnpm|yarn|bun|run-s|run-p|npm-run-all)\b`)
	// inEveryPackage runs a script in each package of a workspace, unless inSomePackages narrows it.
	inEveryPackage = regexp.MustCompile(
		`\b(?:turbo|nx run-many|lerna run|workspaces|pnpm (?:\S+ )*(?:-r|--recursive))(?:\s|$)`)
	inSomePackages = regexp.MustCompile(` (?:-F|-p|--filter|--projects|--scope|--include|--exclude)[ =]`)
	// makeRule is a rule of make or just: its names, what it needs first, and its recipe.
	makeRule = regexp.MustCompile(`(?m)^([\w./-][^:=\n]*)::?((?:[^=\n].*)?)\n((?:[ \t].*\n|\n)*)`)
)

// behind returns the text of the package scripts, make targets and shell files that a command
// starts, since a name such as `make check` says little.
func (f folder) behind(command string, depth int) (text string) {
	if depth == deepestScript {
		return ""
	}
	for line := range strings.Lines(command) {
		words := wordBreak.Split(strings.TrimSpace(line), -1)
		var scripts map[string]string
		switch {
		case inEveryPackage.MatchString(line) && !inSomePackages.MatchString(line):
			text += f.behindPackages(words, depth)
		case nodeManager.MatchString(line):
			scripts = f.manifest().Scripts
		case slices.Contains(words, "composer") || strings.HasPrefix(line, "@"):
			scripts = f.composerScripts()
		case slices.Contains(words, "make") || strings.Contains(line, "$(MAKE)"):
			scripts = f.rules("make", "GNUmakefile", "makefile", "Makefile")
		case slices.Contains(words, "just"):
			scripts = f.rules("just", "justfile", "Justfile")
		}
		for _, word := range distinct(words) {
			script := scripts[strings.TrimPrefix(word, "@")]
			if path.Ext(word) == ".sh" {
				script = f.read(word)
			}
			script = comment.ReplaceAllString(script, "")
			if script != "" {
				text += script + "\n" + f.behind(script, depth+1)
			}
		}
	}
	return text
}

// behindPackages is behind for the scripts that words name in the packages below this folder.
func (f folder) behindPackages(words []string, depth int) (text string) {
	for _, pattern := range []string{"*/package.json", "*/*/package.json"} {
		manifests, _ := fs.Glob(f.repo, f.path(pattern))
		for _, manifest := range manifests {
			in := folder{f.repo, path.Dir(manifest)}
			scripts := in.manifest().Scripts
			for _, word := range distinct(words) {
				if script := scripts[word]; script != "" {
					text += script + "\n" + in.behind(script, depth+1)
				}
			}
		}
	}
	return text
}

func (f folder) composerScripts() map[string]string {
	var manifest struct{ Scripts map[string]json.RawMessage }
	_ = json.Unmarshal([]byte(f.read("composer.json")), &manifest) // what cannot be read has no scripts
	scripts := map[string]string{}
	for name, written := range manifest.Scripts {
		lines := []string{""}
		if json.Unmarshal(written, &lines[0]) != nil {
			_ = json.Unmarshal(written, &lines)
		}
		scripts[name] = strings.Join(lines, "\n")
	}
	return scripts
}

func (f folder) rules(program string, files ...string) map[string]string {
	rules := map[string]string{}
	content := strings.ReplaceAll(f.read(path.Base(f.first(files...))), "\r\n", "\n") + "\n"
	for _, rule := range makeRule.FindAllStringSubmatch(content, -1) {
		needs, _, _ := strings.Cut(rule[2], "#")
		for name := range strings.FieldsSeq(rule[1]) {
			if strings.TrimSpace(needs) != "" {
				rules[name] += program + " " + needs + "\n"
			}
			rules[name] += rule[3]
		}
	}
	return rules
}
