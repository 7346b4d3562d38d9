package detect

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"autofixd/internal/onboard/ci"
	"autofixd/internal/text/escape"
)

// statement is one command of a CI script, with all that it needs to run on its own.
type statement struct {
	shellState
	line string
	// calls has each program that line starts, with its arguments, on a line of its own.
	calls string
	// unknown means that it needs a secret, or another value that only the pipeline has.
	unknown bool
	// piped means that its exit code is that of a pipe's last program.
	piped bool
	// purpose is what it is for, and kind the same unless it cannot run.
	purpose, kind kind
	// from is the file and the job.
	from string
}

// shellState is what earlier lines of a script have done to the shell.
type shellState struct {
	dir string
	env ci.Variables
	// prelude are the exports and sourced files that are more than a name and a text.
	prelude []string
	// assigned are the names that prelude sets.
	assigned []string
}

// splitter turns the steps of one job into statements.
type splitter struct {
	state shellState
	// shared is what steps have passed on through $GITHUB_ENV.
	shared ci.Variables
	found  []statement
}

var (
	// interwoven marks a script whose lines cannot be told apart, as when one reads another's result.
	interwoven = regexp.MustCompile(`(?m)\$\?|^\s*(set \+e|trap |function |\w+\(\))`)
	sharedEnv  = regexp.MustCompile(`^echo ["']?(\w+)=([^$"'` + "`" + `]*)["']? *>> *"?\$\{?GITHUB_ENV`)
	// ordinary variables are set in the sandbox too.
	ordinary = regexp.MustCompile(`^(HOME|PATH|PWD|TMPDIR|UID|CI|LANG|[^A-Z].*|\w*PATH)$`)
)

func (s *splitter) add(step ci.Step) {
	if !step.SameShell {
		s.state = shellState{dir: step.Dir}
		for _, variable := range s.shared.With(step.Env...) {
			s.export(variable)
		}
	}
	// An expression is no shell, so it gives way to a variable that nothing sets.
	script := expression.ReplaceAllString(strings.ReplaceAll(step.Script, "\r\n", "\n"), "$${"+fromPipeline+"}")
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	switch {
	case err != nil:
		s.found = append(s.found, statement{shellState: s.state, line: script, calls: script, unknown: true})
	case interwoven.MatchString(script) || decidesLater(file):
		s.keep("bash -ec "+escape.ShellWord(strings.TrimSpace(script)), file)
	default:
		s.split(file.Stmts)
	}
}

// decidesLater reports whether a branch or a loop sets a variable or exits, which bears on the lines after it.
func decidesLater(file *syntax.File) (decides bool) {
	for _, each := range file.Stmts[:max(0, len(file.Stmts)-1)] {
		switch each.Cmd.(type) {
		case *syntax.IfClause, *syntax.CaseClause, *syntax.ForClause, *syntax.WhileClause:
			syntax.Walk(each, func(inner syntax.Node) bool {
				call, ok := inner.(*syntax.CallExpr)
				decides = decides || ok && (len(call.Args) == 0 || call.Args[0].Lit() == "exit")
				return true
			})
		}
	}
	return decides
}

const fromPipeline = "FROM_PIPELINE"

var expression = regexp.MustCompile(`\$\{\{.*?\}\}`)

func (s *splitter) export(variable ci.Variable) {
	before, after, rooted := strings.Cut(variable.Value, ci.Root)
	if !rooted {
		s.state.env = s.state.env.With(variable)
		return
	}
	quoted := func(text string) string { return strings.TrimPrefix(escape.ShellWord(text), "''") }
	s.carry(fmt.Sprintf(`export %s=%s"%s"%s`, variable.Name, quoted(before), ci.Root, quoted(after)), variable.Name)
}

func (s *splitter) carry(line string, names ...string) {
	s.state.prelude = append(slices.Clone(s.state.prelude), line)
	s.state.assigned = append(slices.Clone(s.state.assigned), names...)
}

func (s *splitter) split(statements []*syntax.Stmt) {
	for _, each := range statements {
		plain := !each.Negated && !each.Background && len(each.Redirs) == 0
		switch command := each.Cmd.(type) {
		case *syntax.BinaryCmd:
			if plain && command.Op == syntax.AndStmt {
				s.split([]*syntax.Stmt{command.X, command.Y})
				continue
			}
		case *syntax.Subshell:
			if plain {
				outside := s.state
				s.split(command.Stmts)
				s.state = outside
				continue
			}
		case *syntax.DeclClause:
			s.assign(each, command.Args)
			continue
		case *syntax.CallExpr:
			if s.changesShell(each, command) {
				continue
			}
		}
		s.keep(printed(each), each)
	}
}

// changesShell notes a command that only prepares the shell for those after it.
func (s *splitter) changesShell(whole *syntax.Stmt, call *syntax.CallExpr) bool {
	words, line := wordsOf(call), printed(whole)
	shared := sharedEnv.FindStringSubmatch(line)
	switch {
	case len(words) == 0:
		s.assign(whole, call.Assigns)
	case shared != nil:
		s.shared = s.shared.With(ci.Variable{Name: shared[1], Value: shared[2]})
	case words[0] == "source" || words[0] == ".":
		s.carry(line)
	case words[0] == "cd" && len(words) == 2 && strings.HasPrefix(words[1], ci.Root):
		s.state.dir = path.Join(".", strings.TrimPrefix(words[1], ci.Root))
	case words[0] == "cd" && len(words) == 2 && !strings.ContainsAny(words[1][:min(1, len(words[1]))], "/~$-"):
		s.state.dir = path.Join(s.state.dir, words[1])
	case words[0] == "cd":
		s.carry(line)
	default:
		return false
	}
	return true
}

func (s *splitter) assign(whole *syntax.Stmt, assignments []*syntax.Assign) {
	if s.needsUnknown(whole) {
		return
	}
	var names []string
	var plain ci.Variables
	for _, each := range assignments {
		if each.Name == nil {
			continue
		}
		names = append(names, each.Name.Value)
		if each.Value != nil && !strings.ContainsAny(printed(each.Value), "$~`\\") {
			plain = append(plain, ci.Variable{Name: each.Name.Value, Value: unquoted(each.Value)})
		}
	}
	if len(plain) == len(names) {
		s.state.env = s.state.env.With(plain...)
	} else {
		s.carry(printed(whole), names...)
	}
}

func (s *splitter) keep(line string, node syntax.Node) {
	var calls []string
	syntax.Walk(node, func(inner syntax.Node) bool {
		if call, ok := inner.(*syntax.CallExpr); ok && len(call.Args) > 0 {
			calls = append(calls, strings.Join(wordsOf(call), " "))
		}
		return true
	})
	s.found = append(s.found, statement{
		shellState: s.state, line: line, calls: strings.Join(calls, "\n"), unknown: s.needsUnknown(node),
		piped: isPipe(node),
	})
}

func isPipe(node syntax.Node) bool {
	whole, ok := node.(*syntax.Stmt)
	if !ok || whole.Negated {
		return false
	}
	joined, ok := whole.Cmd.(*syntax.BinaryCmd)
	return ok && (joined.Op == syntax.Pipe || joined.Op == syntax.PipeAll)
}

// needsUnknown reports whether node reads a variable that neither a file of the repository nor node itself sets.
func (s *splitter) needsUnknown(node syntax.Node) (unknown bool) {
	set := slices.Clone(s.state.assigned)
	syntax.Walk(node, func(inner syntax.Node) bool {
		switch inner := inner.(type) {
		case *syntax.Assign:
			if inner.Name != nil {
				set = append(set, inner.Name.Value)
			}
		case *syntax.WordIter:
			set = append(set, inner.Name.Value)
		case *syntax.ParamExp:
			if inner.Param == nil || inner.Exp != nil { // it has a default
				break
			}
			name := inner.Param.Value
			_, inEnv := s.state.env.Lookup(name)
			unknown = unknown || !inEnv && !slices.Contains(set, name) && !ordinary.MatchString(name)
		}
		return true
	})
	return unknown
}

func wordsOf(call *syntax.CallExpr) (words []string) {
	for _, word := range call.Args {
		words = append(words, unquoted(word))
	}
	return words
}

func unquoted(word *syntax.Word) (text string) {
	for _, part := range word.Parts {
		switch part := part.(type) {
		case *syntax.SglQuoted:
			text += part.Value
		case *syntax.DblQuoted:
			text += unquoted(&syntax.Word{Parts: part.Parts})
		default:
			text += printed(&syntax.Word{Parts: []syntax.WordPart{part}})
		}
	}
	return text
}

func printed(node syntax.Node) string {
	var text strings.Builder
	_ = syntax.NewPrinter(syntax.SingleLine(true)).Print(&text, node) // a Builder takes all
	return strings.TrimSpace(text.String())
}
