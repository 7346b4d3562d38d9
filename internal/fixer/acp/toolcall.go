package acp

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"autofixd/internal/fixer/harness"
	"autofixd/internal/system/disk"
	"autofixd/internal/text/clip"
	"autofixd/internal/text/escape"
)

// toolCall is what the agent has said so far about one use of a tool.
type toolCall struct {
	title   string
	kind    sdk.ToolKind
	status  sdk.ToolCallStatus
	content []sdk.ToolCallContent
	// input and result are in each agent's own shape.
	input, result json.RawMessage
	// printed and exit are what Codex tells of a command beside the protocol, piece by piece.
	printed string
	exit    *int
	// paths are all that any update has named.
	paths []string

	announced, recorded bool
}

func firstUpdate(call *sdk.SessionUpdateToolCall) sdk.ToolCallUpdate {
	return sdk.ToolCallUpdate{
		ToolCallId: call.ToolCallId, Title: sdk.PatchSet(call.Title), Kind: sdk.PatchSet(call.Kind),
		Status:  sdk.PatchSet(call.Status),
		Content: sdk.PatchSet(call.Content), Locations: sdk.PatchSet(call.Locations),
		RawInput: sdk.PatchSet(call.RawInput), RawOutput: sdk.PatchSet(call.RawOutput),
	}
}

func laterUpdate(call *sdk.SessionToolCallUpdate) sdk.ToolCallUpdate {
	return sdk.ToolCallUpdate{
		ToolCallId: call.ToolCallId, Title: call.Title, Kind: call.Kind, Status: call.Status,
		Content: call.Content, Locations: call.Locations, RawInput: call.RawInput, RawOutput: call.RawOutput,
		Meta: call.Meta,
	}
}

func (t *toolCall) merge(update sdk.ToolCallUpdate) {
	patch(&t.title, update.Title)
	patch(&t.kind, update.Kind)
	patch(&t.status, update.Status)
	patch(&t.content, update.Content)
	patch(&t.input, update.RawInput)
	patch(&t.result, update.RawOutput)
	t.addTerminal(update)

	locations, _ := update.Locations.Value()
	for _, location := range locations {
		t.addPath(location.Path)
	}
	for _, content := range t.content {
		if content.Diff != nil {
			t.addPath(content.Diff.Path)
		}
	}
	// Not every agent gives locations, and each has its own name for the argument.
	var named struct {
		Path, FilePath, Destination string
		File                        string `json:"file_path"`
		Target                      string `json:"target_file"`
		Notebook                    string `json:"notebook_path"`
	}
	_ = json.Unmarshal(t.input, &named)
	for _, name := range []string{
		named.Path, named.FilePath, named.Destination, named.File, named.Target, named.Notebook,
	} {
		t.addPath(name)
	}
}

func patch[T any](field *T, with sdk.Patch[T]) {
	if value, ok := with.Value(); ok {
		*field = value
	}
}

func (t *toolCall) addPath(name string) {
	if name != "" && !slices.Contains(t.paths, name) {
		t.paths = append(t.paths, name)
	}
}

func (t *toolCall) reads() bool { return t.kind == sdk.ToolKindRead }

func (t *toolCall) writes() bool {
	return t.kind == sdk.ToolKindEdit || t.kind == sdk.ToolKindDelete || t.kind == sdk.ToolKindMove
}

// command is the command line that the call runs, if it names one.
func (t *toolCall) command() string {
	var line struct{ Command string }
	var words struct{ Command []string }
	if json.Unmarshal(t.input, &line) == nil || json.Unmarshal(t.input, &words) != nil {
		return line.Command
	}
	if len(words.Command) == 3 && (words.Command[1] == "-c" || words.Command[1] == "-lc") &&
		slices.Contains([]string{"sh", "bash", "/bin/sh", "/bin/bash"}, words.Command[0]) {
		return words.Command[2]
	}
	for i, word := range words.Command {
		words.Command[i] = escape.ShellWord(word)
	}
	return strings.Join(words.Command, " ")
}

func (t *toolCall) label() string {
	return clip.Middle(cmp.Or(t.command(), t.title, "a tool with no name"), outputLimit)
}

func (t *toolCall) addTerminal(update sdk.ToolCallUpdate) {
	var terminal struct {
		Output struct{ Data string } `json:"terminal_output_delta"`
		Exit   struct {
			Code *int `json:"exit_code"`
		} `json:"terminal_exit"`
	}
	// An agent that says other things there has no such output.
	if meta, err := json.Marshal(update.Meta); err == nil && json.Unmarshal(meta, &terminal) == nil {
		t.printed, t.exit = clip.Middle(t.printed+terminal.Output.Data, outputLimit), cmp.Or(terminal.Exit.Code, t.exit)
	}
}

// output ends as that of the built-in shell does.
func (t *toolCall) output() string {
	pieces := []string{strings.TrimRight(t.printed, "\n")}
	for _, content := range t.content {
		if content.Content != nil && content.Content.Content.Text != nil {
			pieces = append(pieces, strings.TrimRight(content.Content.Content.Text.Text, "\n"))
		}
	}
	var result struct {
		ExitCode *int `json:"exit_code"`
		Metadata struct{ Exit *int }
	}
	_ = json.Unmarshal(t.result, &result)
	if code := cmp.Or(result.ExitCode, result.Metadata.Exit, t.exit); code != nil {
		pieces = append(pieces, fmt.Sprintf("[exit %d]", *code))
	} else if t.status == sdk.ToolCallStatusFailed {
		pieces = append(pieces, "[failed]")
	}
	return clip.Middle(strings.TrimLeft(strings.Join(pieces, "\n"), "\n"), outputLimit)
}

// describeEdit is a line that says what happened, and then the agent's diffs.
func (t *toolCall) describeEdit(dir string) string {
	what := clip.Line(cmp.Or(strings.Join(t.pathsIn(dir), ", "), strings.Join(t.paths, ", "), t.title), 300)
	if t.status == sdk.ToolCallStatusFailed {
		return fmt.Sprintf("Error: cannot change %s: %s", what, clip.Line(t.output(), 300))
	}
	text := "Edited " + what + ".\n"
	for _, content := range t.content {
		if edit := content.Diff; edit != nil {
			name, _ := inside(dir, dir, edit.Path)
			name = clip.Line(cmp.Or(name, edit.Path), 300)
			before := wholeLines(*cmp.Or(edit.OldText, new("")))
			text += harness.Unified(name, before, wholeLines(edit.NewText), before == "")
		}
	}
	return clip.Middle(strings.TrimSuffix(text, "\n"), outputLimit)
}

func wholeLines(fragment string) string {
	if fragment == "" {
		return ""
	}
	return strings.TrimSuffix(fragment, "\n") + "\n"
}

// pathsIn returns the call's paths that lie in dir, relative to it.
func (t *toolCall) pathsIn(dir string) (names []string) {
	for _, path := range t.paths {
		if name, ok := inside(dir, dir, path); ok && name != "." && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// inside returns path relative to folder, if it lies there. A relative path starts at cwd.
func inside(folder, cwd, path string) (string, bool) {
	if path == "~" || strings.HasPrefix(path, "~/") {
		return "", false
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(cwd, path)
	}
	resolved, _ := filepath.EvalSymlinks(folder)
	for _, folder := range []string{folder, resolved} {
		if name, ok := disk.Below(folder, path); ok {
			return name, true
		}
	}
	return "", false
}
