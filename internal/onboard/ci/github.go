package ci

import (
	"cmp"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"
)

// deepestCall bounds workflows, actions and includes that call each other.
const deepestCall = 5

// workflow reads one file of GitHub Actions, which Gitea and Forgejo share.
type workflow struct {
	repo  fs.FS
	file  string
	depth int
}

func readWorkflow(repo fs.FS, file string) []Job {
	top, err := readYAML(repo, file)
	if err != nil {
		return unreadable(file, err)
	}
	event := gatingEvent(first(top, "on"))
	if event == "" {
		return nil
	}
	return workflow{repo: repo, file: file}.jobs(top, scope{event: event})
}

// gatingEvent returns the event by which a merge request starts a workflow, or "".
func gatingEvent(on *yaml.Node) string {
	listed := flatten(on)
	request, push := first(on, "pull_request"), first(on, "push")
	types := flatten(first(request, "types"))
	ours := func(key string) bool {
		return slices.ContainsFunc(flatten(first(push, key)), func(glob string) bool {
			return doublestar.MatchUnvalidated(glob, branch)
		})
	}
	everyBranch := !has(push, "branches") && (!has(push, "tags") || has(push, "branches-ignore"))
	switch {
	case slices.Contains(listed, "pull_request"),
		!request.IsZero() &&
			(len(types) == 0 || slices.Contains(types, "opened") || slices.Contains(types, "synchronize")):
		return "pull_request"
	case slices.Contains(listed, "push"), !push.IsZero() && (everyBranch || ours("branches")) &&
		!ours("branches-ignore"):
		return "push"
	case slices.Contains(listed, "merge_group"), has(on, "merge_group"):
		return "merge_group"
	}
	return ""
}

func (w workflow) jobs(top *yaml.Node, outer scope) (jobs []Job) {
	outer = outer.withEnv(first(top, "env"))
	outer.dir = defaultDir(top)
	for _, each := range entries(first(top, "jobs")) {
		for _, cell := range cells(each.value) {
			in := outer
			in.matrix = cell
			if !in.allows(each.value) {
				continue
			}
			job := Job{File: w.file, Name: each.key, Workflow: scalar(first(top, "name"))}
			jobs = append(jobs, w.job(job, each.value, in)...)
		}
	}
	return jobs
}

func defaultDir(node *yaml.Node) string {
	return scalar(first(first(first(node, "defaults"), "run"), "working-directory"))
}

func (w workflow) job(job Job, node *yaml.Node, in scope) []Job {
	called, local := strings.CutPrefix(scalar(first(node, "uses")), "./")
	switch {
	case ships(job.Name+" "+scalar(first(node, "name")), node):
		job.Skip = Releases
	case otherSystem.MatchString(in.expand(strings.Join(flatten(first(node, "runs-on")), " "))):
		job.Skip = notLinux
	case in.expand(scalar(first(node, "continue-on-error"))) == "true":
		job.Skip = mayFail
	case called != "" && (!local || w.depth == deepestCall):
		job.Skip = elsewhere
	case called != "":
		top, err := readYAML(w.repo, called)
		if err != nil {
			return unreadable(called, err)
		}
		declared := first(first(first(top, "on"), "workflow_call"), "inputs")
		inner := scope{event: in.event, inputs: in.inputsFor(declared, node)}
		return workflow{w.repo, called, w.depth + 1}.jobs(top, inner)
	}
	if job.Skip != "" {
		return []Job{job}
	}
	in = in.withEnv(first(node, "env"))
	in.dir = cmp.Or(defaultDir(node), in.dir)
	job.Image = in.expand(named(first(node, "container"), "image"))
	for _, each := range entries(first(node, "services")) {
		job.Services = append(job.Services, in.service(each))
	}
	job.Steps = w.steps(first(node, "steps"), in)
	return []Job{job}
}

func (w workflow) steps(list *yaml.Node, outer scope) (steps []Step) {
	for _, node := range items(list) {
		in := outer.withEnv(first(node, "env"))
		if !in.allows(node) || in.expand(scalar(first(node, "continue-on-error"))) == "true" {
			continue
		}
		uses := scalar(first(node, "uses"))
		if folder, local := strings.CutPrefix(uses, "./"); local && w.depth < deepestCall {
			if action := w.action(folder); has(first(action, "runs"), "steps") {
				in.inputs, in.dir = in.inputsFor(first(action, "inputs"), node), ""
				inner := workflow{w.repo, w.file, w.depth + 1}
				steps = append(steps, inner.steps(first(first(action, "runs"), "steps"), in)...)
				continue
			}
		}
		dir := in.expand(cmp.Or(scalar(first(node, "working-directory")), in.dir))
		step := Step{
			Name: in.expand(scalar(first(node, "name"))), Script: in.expand(scalar(first(node, "run"))),
			Dir: path.Join(".", strings.TrimPrefix(dir, Root)), Env: in.env, Withheld: in.withheld,
			With: in.expandAll(first(node, "with")),
		}
		step.Action, step.ActionVersion, _ = strings.Cut(uses, "@")
		shell, _, _ := strings.Cut(scalar(first(node, "shell")), " ")
		if !slices.Contains([]string{"", "bash", "sh"}, shell) {
			step.Action, step.Script = "shell: "+shell, ""
		}
		steps = append(steps, step)
	}
	return steps
}

func (w workflow) action(folder string) *yaml.Node {
	for _, name := range []string{"action.yml", "action.yaml"} {
		if action, err := readYAML(w.repo, path.Join(folder, name)); err == nil {
			return action
		}
	}
	return &yaml.Node{}
}

// scope is what an expression can see at one place in a workflow.
type scope struct {
	event               string
	matrix, inputs, env Variables
	withheld            []string
	dir                 string
}

var (
	placeholder = regexp.MustCompile(`\$\{\{(.*?)\}\}`)
	servicePort = regexp.MustCompile(`^job\.services\.[\w-]+\.ports\[(\d+)\]$`)
)

// Unresolved reports whether a text still has an expression, whose value only the pipeline knows.
func Unresolved(text string) bool { return placeholder.MatchString(text) }

func (s scope) lookup(name string) value {
	ref := "refs/heads/" + branch
	if s.event == "pull_request" {
		ref = "refs/pull/1/merge"
	}
	facts := Variables{
		{"github.event_name", s.event}, {"github.ref", ref}, {"github.ref_name", branch}, {"github.head_ref", branch},
		{"github.ref_type", "branch"}, {"github.actor", "autofixd"}, {
			"github.event.pull_request.user.login", "autofixd",
		},
		{"github.event.pull_request.draft", "false"}, {"github.workspace", Root}, {"runner.os", "Linux"},
	}
	if fact, ok := facts.Lookup(strings.Replace(name, "gitea.", "github.", 1)); ok {
		return known(fact)
	}
	if port := servicePort.FindStringSubmatch(name); port != nil {
		return known(port[1])
	}
	context, key, _ := strings.Cut(name, ".")
	var text string
	switch context {
	case "matrix":
		text = s.matrix.Get(key)
	case "inputs":
		text = s.inputs.Get(key)
	case "env":
		text = s.env.Get(key)
	default:
		return value{}
	}
	return value{text, !Unresolved(text) && !slices.Contains(s.withheld, key)}
}

// allows is true for a condition that cannot be told, such as whether a cache was hit.
func (s scope) allows(node *yaml.Node) bool {
	condition := placeholder.ReplaceAllString(strings.ReplaceAll(scalar(first(node, "if")), "\n", " "), "$1")
	return condition == "" || !evaluate(condition, s.lookup).isFalse()
}

func (s scope) expand(text string) string {
	return placeholder.ReplaceAllStringFunc(text, func(whole string) string {
		// An index in quotes is the same as one without.
		expression := strings.NewReplacer("['", "[", "']", "]").Replace(placeholder.FindStringSubmatch(whole)[1])
		if result := evaluate(expression, s.lookup); result.known {
			return result.text
		}
		return whole
	})
}

func (s scope) expandAll(node *yaml.Node) Variables {
	all := variables(node)
	for i := range all {
		all[i].Value = s.expand(all[i].Value)
	}
	return all
}

func (s scope) withEnv(node *yaml.Node) scope {
	for _, variable := range s.expandAll(node) {
		if Unresolved(variable.Value) {
			s.env, s.withheld = s.env.without(variable.Name), append(slices.Clone(s.withheld), variable.Name)
		} else {
			s.env = s.env.With(variable)
		}
	}
	return s
}

func (s scope) inputsFor(declared, call *yaml.Node) Variables {
	return variables(declared).With(s.expandAll(first(call, "with"))...)
}

func (s scope) service(declared entry) Service {
	service := Service{Image: s.expand(named(declared.value, "image")), Hosts: []string{declared.key}}
	for _, variable := range s.expandAll(first(declared.value, "env")) {
		if !Unresolved(variable.Value) {
			service.Env = service.Env.With(variable)
		}
	}
	for _, mapping := range flatten(first(declared.value, "ports")) {
		if outside, inside, mapped := strings.Cut(s.expand(mapping), ":"); mapped && outside != inside {
			service.Port = outside
		}
	}
	return service
}
