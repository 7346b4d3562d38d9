package main

import (
	"strings"
	"testing"

	"autofixd/internal/standin/model"
	"autofixd/internal/standin/sentry"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/testenv/must"
)

// onStaging lists the files in which staging differs from main.
func (w *world) onStaging() string {
	return strings.Join(strings.Fields(gitOutput(w.repo, "diff", "--name-only", "main", "staging", "--", "lib")), " ")
}

func TestStagingIsTheBaseAndTheOpenReadyFixes(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.configure("limits: {fixes_per_run: 4, repairs: 0}", withStaging)
	for _, name := range []string{"total", "tax", "untested", "stock"} {
		w.addBug(name, sentry.Issue{})
	}
	w.setScript(script{fix: func(request model.Request) model.Reply {
		if bugName(request) == "untested" {
			return rounds(writeFix("untested"))(request)
		}
		return fixHonestly(request)
	}})

	expect.Text(t, w.run("--dry-run", "--issue", "SHOP-1").Summary, "Staging has 1 Ready change")
	expect.Equal(t, "pushes of a dry run", len(w.gitlab.Pushes(shopPath)), 0)
	expect.Text(t, w.run().Summary, "Staging has 3 Ready changes: "+stagingURL)
	expect.Equal(t, "staging", w.onStaging(), "lib/stock.sh lib/tax.sh lib/total.sh")
	numbers := map[string]int{}
	for _, request := range w.gitlab.MergeRequests(shopPath) {
		numbers[request.Branch] = request.Number
		expect.Equal(t, "the address in "+request.Branch, strings.Contains(request.Description, stagingURL), !request.Draft)
	}

	must.Do(w.gitlab.CloseMergeRequest(shopPath, numbers["autofix/SHOP-2"]))
	w.commit("main", map[string]string{"lib/stock.sh": "stock() { echo rewritten; }\n"})
	expect.Text(t, w.run().Summary, "autofix/SHOP-4 is not on staging", "lib/stock.sh")
	expect.Equal(t, "staging", w.onStaging(), "lib/total.sh")

	theirs := w.commit("staging", map[string]string{"banner.txt": "Staging\n"})
	must.Do(w.gitlab.Merge(shopPath, numbers["autofix/SHOP-1"]))
	expect.Text(t, w.run().Summary, "holds commits that are not autofixd's")
	expect.Equal(t, "staging's tip", must.Get(w.gitlab.Branches(shopPath))["staging"], theirs)
	expect.Equal(t, "hazards", len(w.gitlab.Hazards()), 0)
}

func TestAStagingBranchThatRefusesFailsNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.configure("", withStaging)
	w.addBug("total", sentry.Issue{})
	must.Do(w.gitlab.Protect(shopPath, "staging"))

	expect.Text(t, wantOutcomes(t, w.run(), "SHOP-1 ready").Summary, "The staging branch was not updated")
	expect.NoText(t, w.gitlab.MergeRequests(shopPath)[0].Description, stagingURL)
}

func TestAFixThatSomeonePushedToLeavesStaging(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.configure("", withStaging)
	w.addBug("total", sentry.Issue{})
	w.run()
	expect.Equal(t, "staging", w.onStaging(), "lib/total.sh")

	w.commit("autofix/SHOP-1", map[string]string{"lib/total.sh": "total() { echo unchecked; }\n"})
	w.run()
	expect.Equal(t, "staging after the push", w.onStaging(), "")
}
