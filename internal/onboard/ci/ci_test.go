package ci

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"
)

// describe has a line for each job: its name, and why it is skipped or else its steps.
func describe(files map[string]string) string {
	repo := fstest.MapFS{}
	for name, content := range files {
		repo[name] = &fstest.MapFile{Data: []byte(content)}
	}
	var lines []string
	for _, job := range Read(repo) {
		line := strings.TrimSpace(fmt.Sprintf("%s: %s%s", job.Name, job.Skip, job.Image))
		for _, service := range job.Services {
			line += fmt.Sprintf(" <%s %v %s>", service.Image, service.Hosts, service.Port)
		}
		for _, step := range job.Steps {
			line += fmt.Sprintf(" [%s%s", step.Action, strings.TrimSpace(step.Script))
			if step.Dir != "." {
				line += " in " + step.Dir
			}
			for _, variable := range step.Env {
				line += " " + variable.Name + "=" + variable.Value
			}
			line += "]"
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

func workflowOf(text string) map[string]string {
	return map[string]string{".github/workflows/ci.yml": text}
}

func TestOnlyWhatAMergeRequestStartsIsRead(t *testing.T) {
	for on, gates := range map[string]bool{
		"pull_request": true, "[push]": true, "{pull_request: }": true, "{push: }": true, "merge_group": true,
		"{push: {branches: ['**']}}": true, "{push: {branches-ignore: [main]}}": true,
		"{pull_request: {types: [opened]}}": true, "{pull_request: {types: [closed]}}": false,
		"{push: {branches: [main]}}": false, "{push: {tags: ['v*']}}": false, "{push: {branches-ignore: ['**']}}": false,
		"pull_request_target": false, "{schedule: [{cron: '0 0 * * *'}]}": false, "release": false,
	} {
		got := describe(workflowOf("on: " + on + "\njobs: {a: {steps: [{run: x}]}}"))
		if (got != "") != gates {
			t.Errorf("on: %s gave %q", on, got)
		}
	}
}

func TestWorkflows(t *testing.T) {
	for name, c := range map[string]struct{ jobs, want string }{
		"conditions": {`
  a:
    steps:
      - {run: tag, if: "startsWith(github.ref, 'refs/tags/')"}
      - {run: failed, if: failure()}
      - {run: optional, continue-on-error: true}
      - {run: missed, if: "steps.cache.outputs.cache-hit != 'true'"}
      - {run: ours, if: "${{ !cancelled() && github.event_name == 'pull_request' }}"}
  main: {if: "github.ref == 'refs/heads/main' && unknown.thing", steps: [{run: x}]}`, "a: [missed] [ours]"},
		"releases": {`
  ship: {environment: production, steps: [{run: x}]}
  b: {name: Publish docs, steps: [{run: x}]}
  c: {uses: acme/shared/.github/workflows/ci.yml@v1}`, "ship: " + Releases + "\nb: " + Releases + "\nc: " + elsewhere},
		"secrets": {`
  a:
    env: {KEY: "${{ secrets.KEY }}", MODE: test}
    defaults: {run: {working-directory: api}}
    steps: [{run: "x ${{ env.MODE }} ${{ env.KEY }}"}]`, "a: [x test ${{ env.KEY }} in api MODE=test]"},
		"one version, each command": {`
  a:
    strategy: {matrix: {node: [20, 22], task: [lint, test], include: [{task: test, flag: -v}]}}
    steps: [{run: "${{ matrix.node }} ${{ matrix.task }} ${{ matrix.flag }}"}]`, "a: [20 lint]\na: [20 test -v]"},
		"a step for one cell, and other systems": {`
  a:
    runs-on: ${{ matrix.os }}
    environment: test
    strategy: {matrix: {os: [windows-latest, ubuntu-latest], python: [3.9, 3.12]}}
    steps: [{run: lint, if: "matrix.os == 'ubuntu-latest' && matrix.python == '3.12'"}]
  b: {runs-on: macos-latest, steps: [{run: x}]}`, "a:\na: [lint]\nb: " + notLinux},
		"services": {`
  a:
    container: {image: "python:3.12"}
    services: {db: {image: postgres, ports: ["5433:5432"]}}
    steps: [{run: "x ${{ job.services.db.ports['5432'] }}"}]`, "a: python:3.12 <postgres [db] 5433> [x 5432]"},
	} {
		text := "on: pull_request\njobs:" + c.jobs
		for _, saved := range []string{text, "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n")} {
			if got := describe(workflowOf(saved)); got != c.want {
				t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
			}
		}
	}
}

func TestARepositorysOwnActionsAndWorkflowsAreFollowed(t *testing.T) {
	got := describe(map[string]string{
		".gitea/workflows/ci.yml":  "on: push\njobs: {call: {uses: ./.gitea/workflows/one.yml, with: {group: unit}}}",
		".gitea/workflows/one.yml": "on: {workflow_call: }\njobs: {t: {steps: [{uses: ./setup}, {run: 'test ${{ inputs.group }}'}]}}",
		"setup/action.yml":         "inputs: {how: {default: ci}}\nruns: {steps: [{run: 'npm ${{ inputs.how }}', shell: bash}]}",
		".github/workflows/ci.yml": "on: push\njobs: {unused: {steps: [{run: x}]}}",
	})
	if want := "t: [npm ci] [test unit]"; got != want {
		t.Errorf("got %s", got)
	}
}

func TestGitLab(t *testing.T) {
	got := describe(map[string]string{
		"ci/base.yml": ".node: {image: 'node:$NODE', before_script: [npm ci]}\n.more: {script: [one]}",
		gitLabFile: `
include: [{local: /ci/base.yml}, {template: Security/SAST.gitlab-ci.yml}]
variables: {NODE: "22", TOKEN: $FROM_SETTINGS}
.shared: &shared {services: [{name: "postgres:16", alias: db}]}
test:
  <<: *shared
  extends: .node
  script: [!reference [.more, script], [two]]
requests: {script: x, rules: [{if: $CI_PIPELINE_SOURCE == "merge_request_event"}]}
branches: {script: x, rules: [{if: '$CI_COMMIT_BRANCH =~ /^autofix/'}]}
main: {script: x, rules: [{if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH}]}
tags: {script: x, only: [tags]}
never: {script: x, except: [branches, merge_requests]}
byhand: {script: x, when: manual}
optional: {script: x, allow_failure: true}
ship: {script: x, stage: deploy}
`})
	want := "test: node:22 <postgres:16 [db postgres] > [npm ci NODE=22] [one NODE=22] [two NODE=22]\n" +
		"requests: [x NODE=22]\nbranches: [x NODE=22]\noptional: " + mayFail + "\nship: " + Releases +
		"\nthe jobs of Security/SAST.gitlab-ci.yml: " + elsewhere
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestAFileThatCannotBeReadIsNamedAndNothingLoops(t *testing.T) {
	for _, text := range []string{"jobs: [", "a: &a {b: *a}"} {
		if got := describe(workflowOf(text)); !strings.Contains(got, "cannot be read") {
			t.Errorf("%s gave %q", text, got)
		}
	}
	got := describe(map[string]string{gitLabFile: "include: .gitlab-ci.yml\nvariables: {A: $A}\n" +
		"a: {extends: a, script: [x, !reference [a, before_script]], before_script: !reference [a, before_script]}"})
	if got != "a: [x]" {
		t.Errorf("got %q", got)
	}
}
