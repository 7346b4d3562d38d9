package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"autofixd/internal/job"
	"autofixd/internal/standin/model"
)

// fixer is a value of `agent:`, and how the model calls its tools.
type fixer struct {
	name, agent string
	env         []string
	run         func(command string) model.Reply
	read        func(path string) model.Reply
	write       func(path, content string) model.Reply
	edit        func(path, oldText, newText string) model.Reply
}

func builtin() fixer {
	return fixer{
		name: "built-in", agent: "builtin", write: model.WriteFile, edit: model.EditFile,
		run:  func(command string) model.Reply { return model.Shell(command) },
		read: func(path string) model.Reply { return model.Shell("cat " + path) },
	}
}

// arguments are those of another agent's tool.
type arguments map[string]string

func call(tool string, with arguments) model.Reply {
	encoded, _ := json.Marshal(with) // strings always encode
	return model.Function(tool, string(encoded))
}

func grok() fixer {
	return fixer{
		name: "Grok Build", agent: "grok",
		run: func(command string) model.Reply {
			return call("run_terminal_command", arguments{"command": command, "description": "run"})
		},
		read: func(path string) model.Reply { return call("read_file", arguments{"target_file": path}) },
		write: func(path, text string) model.Reply {
			return call("write", arguments{"file_path": path, "content": text})
		},
		edit: func(path, oldText, newText string) model.Reply {
			return call("search_replace", arguments{"file_path": path, "old_string": oldText, "new_string": newText})
		},
	}
}

func openCode() fixer {
	return fixer{
		name: "OpenCode", agent: "opencode",
		run: func(command string) model.Reply {
			return call("bash", arguments{"command": command, "description": "run"})
		},
		read: func(path string) model.Reply { return call("read", arguments{"filePath": path}) },
		write: func(path, text string) model.Reply {
			return call("write", arguments{"filePath": path, "content": text})
		},
		edit: func(path, oldText, newText string) model.Reply {
			return call("edit", arguments{"filePath": path, "oldString": oldText, "newString": newText})
		},
	}
}

// turns is the one fix that every fixer makes.
func (f fixer) turns(bug int) []model.Reply {
	return []model.Reply{
		f.run(fmt.Sprintf("grep -rnw total%d lib tests", bug)),
		f.read(bugPath(bug)),
		f.write(bugTest(bug)),
		f.run("sh run-tests.sh"),
		f.edit(bugPath(bug), bugLine(bug), fixedLine(bug)),
		f.run("sh run-tests.sh"),
		model.Say("The function said the wrong word."),
	}
}

var (
	offeredID = regexp.MustCompile(`(?m)^shortid: (.*)$`)
	bugNumber = regexp.MustCompile(`total(\d+) is wrong`)
)

func (f fixer) reply(request model.Request) model.Reply {
	offered, bug := offeredID.FindStringSubmatch(request.Task), bugNumber.FindStringSubmatch(
		strings.Join(request.Users, "\n"))
	switch {
	case request.SchemaName == "triage" && offered != nil:
		return model.Triage{Chosen: offered[1], Title: "A total is wrong", Body: "It answers wrongly."}.Reply()
	case request.SchemaName == "review":
		return model.Review("fixes_cause", "It returns the right word.")
	case request.SchemaName == "summary":
		return model.Summary(job.Words{
			Title: "Return the right word", RootCause: "It said wrong.", Change: "It says right.",
		})
	case slices.Contains(request.Tools, titleTool):
		return call(titleTool, arguments{titleTool: "Fix a total"})
	case isTurn(request) && bug != nil:
		number, _ := strconv.Atoi(bug[1]) // they are digits
		return model.Sequence(f.turns(number)...)(request)
	}
	return model.HTTPError(http.StatusBadRequest, `{"error":"the script has no answer to this"}`)
}

// titleTool is the one tool of the request in which Grok Build asks for a title.
const titleTool = "session_title"

func isTurn(request model.Request) bool {
	return len(request.Tools) > 0 && request.SchemaName == "" && !slices.Contains(request.Tools, titleTool)
}
