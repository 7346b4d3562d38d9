package ci

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"
)

const gitLabFile = ".gitlab-ci.yml"

// pipeline is a GitLab file with all that it includes.
type pipeline struct {
	repo fs.FS
	top  *yaml.Node
	// outside are the includes that cannot be read.
	outside []Job
}

func readGitLab(repo fs.FS) []Job {
	p := &pipeline{repo: repo}
	top, err := p.load(gitLabFile, 0)
	if err != nil {
		return unreadable(gitLabFile, err)
	}
	p.top = top
	keywords := strings.Fields(
		"after_script before_script cache default image include services stages variables workflow")
	var jobs []Job
	for _, each := range entries(top) {
		if strings.HasPrefix(each.key, ".") || slices.Contains(keywords, each.key) {
			continue
		}
		if job, runs := p.job(each.key, p.extended(each.value, 0)); runs {
			jobs = append(jobs, job)
		}
	}
	return append(jobs, p.outside...)
}

func (p *pipeline) load(file string, depth int) (*yaml.Node, error) {
	own, err := readYAML(p.repo, file)
	if err != nil || depth == deepestCall {
		return own, err
	}
	includes := items(first(own, "include"))
	if includes == nil && has(own, "include") {
		includes = []*yaml.Node{first(own, "include")}
	}
	all := &yaml.Node{}
	for _, include := range includes {
		local := named(include, "local")
		files, _ := doublestar.Glob(p.repo, path.Join(".", strings.ReplaceAll(local, "**.", "**/*.")))
		if local == "" || len(files) == 0 {
			name := cmp.Or(local, scalar(first(include, "template", "component", "project", "remote")))
			p.outside = append(p.outside, Job{File: file, Name: "the jobs of " + name, Skip: elsewhere})
			continue
		}
		for _, file := range files {
			included, err := p.load(file, depth+1)
			if err != nil {
				return nil, err
			}
			all = merged(all, included)
		}
	}
	return merged(all, own), nil
}

// merged lays one value over another: mappings key by key, and anything else whole.
func merged(under, over *yaml.Node) *yaml.Node {
	if followed(under).Kind != yaml.MappingNode || followed(over).Kind != yaml.MappingNode {
		return over
	}
	both := &yaml.Node{Kind: yaml.MappingNode}
	add := func(key string, value *yaml.Node) {
		both.Content = append(both.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: key}, value)
	}
	for _, each := range entries(under) {
		if !has(over, each.key) {
			add(each.key, each.value)
		}
	}
	for _, each := range entries(over) {
		add(each.key, merged(first(under, each.key), each.value))
	}
	return both
}

func (p *pipeline) extended(job *yaml.Node, depth int) *yaml.Node {
	all := &yaml.Node{}
	for _, parent := range flatten(first(job, "extends")) {
		if depth < deepestCall {
			all = merged(all, p.extended(first(p.top, parent), depth+1))
		}
	}
	return merged(all, job)
}

// list returns a value's items, with each `!reference` replaced by what it names.
func (p *pipeline) list(node *yaml.Node, depth int) (all []*yaml.Node) {
	switch node = followed(node); {
	case node.IsZero() || depth > 2*deepestCall:
		return nil
	case node.Tag == "!reference":
		target := p.top
		for _, key := range flatten(node) {
			target = p.extended(first(target, key), 0)
		}
		return p.list(target, depth+1)
	case node.Kind != yaml.SequenceNode:
		return []*yaml.Node{node}
	}
	for _, item := range node.Content {
		all = append(all, p.list(item, depth+1)...)
	}
	return all
}

// inherited is a job's value, or else the pipeline's default.
func (p *pipeline) inherited(job *yaml.Node, key string) *yaml.Node {
	for _, from := range []*yaml.Node{job, first(p.top, "default"), p.top} {
		if has(from, key) {
			return first(from, key)
		}
	}
	return &yaml.Node{}
}

func (p *pipeline) job(name string, node *yaml.Node) (_ Job, runs bool) {
	declared := variables(first(p.top, "variables")).With(variables(first(node, "variables"))...)
	if matrix := items(first(first(node, "parallel"), "matrix")); len(matrix) > 0 {
		for _, dimension := range entries(matrix[0]) {
			declared = declared.With(Variable{dimension.key, append(flatten(dimension.value), "")[0]})
		}
	}
	// A merge request is held by a pipeline of its own, or else by that of its branch.
	deciding, runs := p.decidingRule(node, mergeRequestFacts().With(declared...))
	if !runs {
		deciding, runs = p.decidingRule(node, branchFacts().With(declared...))
	}
	if !runs {
		return Job{}, false
	}
	job := Job{File: gitLabFile, Name: name}
	switch {
	case has(node, "release") || ships(name+" "+scalar(first(node, "stage")), node):
		job.Skip = Releases
	case scalar(first(merged(node, deciding), "allow_failure")) == "true":
		job.Skip = mayFail
	case has(node, "trigger"):
		job.Skip = "it starts another pipeline"
	}
	if job.Skip != "" {
		return job, true
	}
	step := Step{Dir: "."}
	step.Env, step.Withheld = resolve(declared)
	expand := func(text string) string { return os.Expand(text, step.Env.Get) }
	job.Image = expand(named(p.inherited(node, "image"), "name"))
	for _, service := range p.list(p.inherited(node, "services"), 0) {
		image := expand(named(service, "name"))
		host, _, _ := strings.Cut(image, ":")
		hosts := append(strings.Fields(strings.ReplaceAll(scalar(first(service, "alias")), ",", " ")),
			strings.ReplaceAll(host, "/", "-"))
		own, _ := resolve(declared.With(variables(first(service, "variables"))...))
		job.Services = append(job.Services, Service{Image: image, Hosts: hosts, Env: own})
	}
	rooted := strings.NewReplacer("${CI_PROJECT_DIR}", Root, "$CI_PROJECT_DIR", Root)
	for _, line := range append(p.list(p.inherited(node, "before_script"), 0), p.list(first(node, "script"), 0)...) {
		step.Script = rooted.Replace(scalar(line))
		job.Steps = append(job.Steps, step)
		step.SameShell = true
	}
	return job, true
}

// resolve expands variables in each other. One that needs a variable that no file sets is withheld,
// since that is how GitLab hands out secrets.
func resolve(declared Variables) (resolved Variables, withheld []string) {
	declared = declared.With(Variable{"CI_PROJECT_DIR", Root})
	for _, variable := range declared[:len(declared)-1] {
		complete := true
		var expand func(text string, depth int) string
		expand = func(text string, depth int) string {
			return os.Expand(text, func(name string) string {
				value, set := declared.Lookup(name)
				switch {
				case name == "$":
					return name
				case !set || depth == deepestCall:
					complete = false
					return ""
				}
				return expand(value, depth+1)
			})
		}
		variable.Value = expand(variable.Value, 0)
		if complete {
			resolved = append(resolved, variable)
		} else {
			withheld = append(withheld, variable.Name)
		}
	}
	return resolved, withheld
}
