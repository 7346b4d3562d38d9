package main

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"autofixd/internal/job"
	"autofixd/internal/standin/model"
	"autofixd/internal/standin/sentry"
	"autofixd/internal/testenv/expect"
)

// withProjects configures Sentry projects that share the one repository.
func (w *world) withProjects(top, keys string, names ...string) {
	config := fmt.Sprintf("model: {url: %q}\n%s\nprojects:\n", w.modelURL+"/v1", top)
	for _, name := range names {
		if name != "shop" {
			w.sentry.AddProject(name)
		}
		config += w.project(name, strings.ReplaceAll(keys, "NAME", name))
	}
	w.write("autofixd.yaml", config)
}

func (w *world) addBugTo(project, name string) {
	w.commit("main", map[string]string{"lib/" + name + ".sh": name + "() { echo wrong; }\n"})
	w.sentry.Add(project, sentry.Issue{Event: bugEvent(name, "")})
}

func TestNoProjectIsStarvedForComingLast(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	clock := w.fakeClock()
	w.withProjects("limits: {usd_per_day: 2}", "", "shop", "blog", "wiki")
	for _, project := range []string{"shop", "blog", "wiki"} {
		for range 3 {
			w.sentry.Add(project, sentry.Issue{Title: "the gateway is down"})
		}
	}
	w.setScript(script{triage: func(request model.Request) model.Reply {
		return model.Triage{Chosen: offered(request)[0], NotFixable: "An outage."}.Reply().Costing(job.Dollars(1))
	}})

	var nights []string
	for range 3 {
		var served []string
		for _, attempt := range w.runAt(clock).Attempts {
			served = append(served, attempt.Project)
		}
		nights = append(nights, strings.Join(served, " "))
		clock.pass(day)
	}
	expect.Equal(t, "who was served", strings.Join(nights, "; "), "shop blog; shop wiki; shop blog")
}

func TestProjectsOfOneRepositoryAreFixedAtOnceAndCountTheirOwnMergeRequests(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.withProjects("concurrency: 2\nlimits: {open_merge_requests: 2}", "dir: NAME", "shop", "blog")
	for _, name := range []string{"shop", "blog"} {
		w.commit("main", map[string]string{
			name + "/run-tests.sh": runTests, name + "/lint.sh": "true\n", name + "/tests/old_test.sh": "true\n", name + "/lib/total.sh": "total() { echo wrong; }\n"})
		w.sentry.Add(name, sentry.Issue{Event: bugEvent("total", "")})
	}
	var both sync.WaitGroup
	both.Add(2)
	w.setScript(script{fix: func(request model.Request) model.Reply {
		if request.Turn > 1 {
			return model.Say("Done.")
		}
		// Neither fixer gets its answer until the other has asked too.
		both.Done()
		both.Wait()
		dir := map[bool]string{true: "shop", false: "blog"}[strings.Contains(request.Task, "shop/lib/total.sh")]
		return model.WriteFile(dir+"/tests/total_test.sh", ". lib/total.sh\n[ \"$(total)\" = right ]\n").And(model.EditFile(dir+"/lib/total.sh", "wrong", "right"))
	}})

	run := wantOutcomes(t, w.run(), "SHOP-1 ready; BLOG-1 ready")
	expect.Equal(t, "the cost", job.Dollars(run.CostUSD).String(), w.model.Spent().String())

	w.sentry.Add("blog", sentry.Issue{Title: "the gateway is down"})
	w.setScript(script{triage: always(model.Triage{Chosen: "BLOG-2", NotFixable: "An outage."}.Reply())})
	wantOutcomes(t, w.run("--project", "blog"), "BLOG-2 issue_only not_fixable")
}

func TestProjectsThatShareAStagingBranchKeepEachOthersFixes(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.withProjects("concurrency: 2", withStaging, "shop", "blog")
	w.addBugTo("shop", "total")
	w.addBugTo("blog", "title")
	wantOutcomes(t, w.run(), "SHOP-1 ready; BLOG-1 ready")
	expect.Equal(t, "staging", w.onStaging(), "lib/title.sh lib/total.sh")
}

func TestOneBugInSharedCodeGetsOneFixThoughTwoProjectsMeetIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.withProjects("concurrency: 2", "", "shop", "blog")
	w.addBugTo("shop", "total")
	w.sentry.Add("blog", sentry.Issue{Event: bugEvent("total", "")})
	expect.Text(t, outcomes(w.run()), "ready", "skipped same_cause")
	w.wantOpened(opened{1, 1, 1})
}
