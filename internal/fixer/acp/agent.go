// Package acp hands a fix to an outside agent that speaks the Agent Client
// Protocol. The agent runs in the fixer's sandbox and reaches its model through a
// relay, so it has no key and no network.
package acp

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"autofixd/internal/job"
	"autofixd/internal/llm"
	"autofixd/internal/text/clip"
	"autofixd/internal/text/redact"
)

// ownChoice is the model's id that leaves the choice to the agent.
const ownChoice = "default"

// Settings describe an agent and bound its conversations. A limit of zero is no limit.
type Settings struct {
	// Agent is the name of a known agent, or a command line.
	Agent   string
	Model   llm.Model
	Options llm.Options
	// NoKey is why Model has no key although its server needs one.
	NoKey error
	// UseLogin passes over the key for the user's own login.
	UseLogin bool

	// Turns and Timeout are totals over all prompts of a conversation.
	Turns   int
	Timeout time.Duration
	// Commands are the project's own, with its folder in a monorepo.
	Commands job.Commands
	// AskFirst makes a command that is off the allowlist wait for a person.
	AskFirst bool

	// Scrubber is the daemon's own, which the guard of a change asks too. It is taught each login.
	Scrubber *redact.Scrubber

	Version string
	Getenv  func(name string) string
	Now     func() time.Time
}

// Agent opens conversations with one outside agent.
type Agent struct {
	row
	settings Settings
}

// New returns an agent, installed or not.
func New(settings Settings) *Agent {
	known, ok := findRow(settings.Agent)
	if !ok {
		known = commandLine(firstWord(settings.Agent))
	}
	settings.Scrubber = cmp.Or(settings.Scrubber, redact.NewScrubber())
	return &Agent{row: known, settings: settings}
}

// firstWord returns the program that a command line starts, or nothing.
func firstWord(line string) (program string) {
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil || len(file.Stmts) == 0 {
		return ""
	}
	call, ok := file.Stmts[0].Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) == 0 {
		return ""
	}
	return strings.Trim(line[call.Args[0].Pos().Offset():call.Args[0].End().Offset()], `"'`)
}

// Author names the agent and its model for a reader.
func (a *Agent) Author() string {
	if a.model() == "" {
		return filepath.Base(a.title)
	}
	return filepath.Base(a.title) + " with " + a.model()
}

// Hidden lists the entries at a repository's root that the agent must not find.
func (a *Agent) Hidden() []string { return a.hidden }

// model is empty where the agent chooses.
func (a *Agent) model() string {
	if a.settings.Model.Name == ownChoice {
		return ""
	}
	return a.settings.Model.Name
}

// CheckSettings says what is wrong with the model's id, or cannot hold for this agent.
func (a *Agent) CheckSettings() error {
	if a.neverAsks && a.settings.AskFirst {
		return job.Misconfiguration(a.title+" asks about no command, so none could wait for approval",
			"Remove approval from the project, or use another agent.")
	}
	name := a.settings.Model.Name
	signs := strings.ReplaceAll(a.modelSigns, "-", `\-`)
	if !regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9` + signs + `]{0,127}$`).MatchString(name) {
		return job.Misconfiguration(fmt.Sprintf("%q is not a model id that %s takes", clip.Line(name, 140), a.title),
			fmt.Sprintf("Set agent_model to 1 to 128 letters, digits and any of %q, with a letter or digit first.",
				a.modelSigns))
	}
	if a.needsModel && name == ownChoice {
		return job.Misconfiguration(a.title+" has no model of its own to choose", "Set agent_model to a model's id.")
	}
	return nil
}

// Program returns the path of the agent's program, with its links resolved.
func (a *Agent) Program() (string, error) {
	getenv := a.settings.Getenv
	if named := getenv(a.variable); a.variable != "" && named != "" {
		if path, ok := executable(named); ok {
			return path, nil
		}
		return "", job.Misconfiguration(fmt.Sprintf("%s is %q, which is not a program", a.variable, named),
			fmt.Sprintf("Set it to the path of %s, or unset it.", a.program))
	}
	candidates := []string{a.program}
	if !strings.Contains(a.program, "/") {
		folders := filepath.SplitList(getenv("PATH"))
		for _, folder := range a.folders {
			folders = append(folders, filepath.Join(getenv("HOME"), folder))
		}
		candidates = nil
		for _, folder := range folders {
			candidates = append(candidates, filepath.Join(folder, a.program))
		}
	}
	// In the sandbox a relative path would name a file of the repository.
	for _, candidate := range slices.DeleteFunc(candidates, func(path string) bool { return !filepath.IsAbs(path) }) {
		if path, ok := executable(candidate); ok {
			return path, nil
		}
	}
	return "", a.notInstalled()
}

func (a *Agent) notInstalled() error {
	if a.install == "" {
		return job.Misconfiguration(fmt.Sprintf("the agent %q is not installed",
			clip.Line(cmp.Or(a.program, a.settings.Agent), 80)),
			"Set agent to builtin, grok, opencode, claude or codex, "+
				"or to a command line that starts with a program on PATH or with an absolute path.")
	}
	remedy := fmt.Sprintf("Install it with `%s`", a.install)
	if a.variable != "" {
		remedy += fmt.Sprintf(", or set %s to its path", a.variable)
	}
	return job.Misconfiguration(fmt.Sprintf("%s is not installed: %s is not on PATH or in ~/%s", a.title, a.program,
		strings.Join(a.folders, " or ~/")), remedy+".")
}

func executable(path string) (string, bool) {
	path, _ = filepath.Abs(path)
	if _, err := exec.LookPath(path); err != nil {
		return "", false
	}
	path, err := filepath.EvalSymlinks(path)
	return path, err == nil
}

// Readable returns what a sandbox must be able to read to run program.
func Readable(program string) string {
	if parent, _, isPackage := strings.Cut(program, "/node_modules/"); isPackage {
		return filepath.Join(parent, "node_modules")
	}
	return program
}

// inRoot keeps the daemon inside a folder in which commands can leave links.
func inRoot(dir string, use func(*os.Root) error) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	return use(root)
}
