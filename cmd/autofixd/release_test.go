package main

import (
	"archive/zip"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"autofixd/internal/frontend/stats"
	"autofixd/internal/standin/gitlab"
	"autofixd/internal/standin/model"
	"autofixd/internal/standin/sentry"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/testenv/must"
	"autofixd/prompts"
)

// These tests hold two promises to those who upgrade: what a release stored is carried on,
// and nothing that it offered has gone.

func forEachRelease(t *testing.T, test func(t *testing.T, folder string)) {
	t.Parallel()
	for _, release := range must.Get(os.ReadDir(releasesFolder)) {
		t.Run(release.Name(), func(t *testing.T) {
			t.Parallel()
			test(t, must.Get(filepath.Abs(filepath.Join(releasesFolder, release.Name()))))
		})
	}
}

// upgradedWorld is the world that a release left, on the next day.
type upgradedWorld struct {
	*world
	recorded recordedForge
}

// newUpgradedWorld uses the release's prompts as overrides. Every error but the merged one has just happened again.
func newUpgradedWorld(t *testing.T, folder string) upgradedWorld {
	w := upgradedWorld{world: newLastingWorld(t, fmt.Sprintf("prompts_dir: %q", filepath.Join(folder, "prompts")))}
	must.Do(json.Unmarshal([]byte(readFile(filepath.Join(folder, forgeFile))), &w.recorded))
	must.Do(w.gitlab.Restore(shopPath, w.recorded.Project))
	load := exec.Command("git", "-C", w.repo, "fast-import", "--force", "--quiet")
	load.Stdin = strings.NewReader(readFile(filepath.Join(folder, repositoryFile)))
	must.Do(load.Run())
	folders := must.Get(zip.OpenReader(filepath.Join(folder, foldersFile)))
	defer folders.Close()
	must.Do(os.CopyFS(w.dir, folders))

	w.setTime(w.recorded.Time.Add(day))
	for _, bug := range recordedBugs() {
		issue := sentry.Issue{Event: bugEvent(bug.name, ""), FirstSeen: w.recorded.Time.Add(-2 * time.Hour)}
		if bug.name == "merged" {
			issue.LastSeen = w.recorded.Time.Add(-time.Hour)
		}
		w.sentry.Add(bug.project, issue)
	}
	return w
}

// notes counts the comments on all issues and merge requests.
func (w upgradedWorld) notes() (count int) {
	for _, issue := range w.gitlab.Issues(shopPath) {
		count += len(issue.Notes)
	}
	for _, request := range w.gitlab.MergeRequests(shopPath) {
		count += len(request.Notes)
	}
	return count
}

// wantLifeToGoOn revises the revised merge request again, and confirms the merged one, each once.
func (w upgradedWorld) wantLifeToGoOn() {
	w.t.Helper()
	before, notes := w.opened(), w.notes()
	thread := w.ask("One more line, please.")
	w.setScript(script{fix: revising(model.Shell("echo '# again' >> lib/revised.sh"), "[1] I added another.")})
	w.setTime(w.recorded.Time.Add(8 * day))

	expect.Text(w.t, w.run("--project", "shop", "--follow-up").Summary, "Gone ")

	w.wantCommits(3)
	expect.Text(w.t, w.onlyReply(thread), "I added another.")
	expect.NoText(w.t, w.lastPrompt(""), "Please say that this was revised.")
	expect.Equal(w.t, "verdicts in the description", strings.Count(w.fixRequest().Description, "**Ready: proven.**"), 1)
	merged := w.gitlab.Issues(shopPath)[1]
	expect.Text(w.t, merged.Notes[len(merged.Notes)-1].Body, goneNote)

	calls := len(w.model.Requests())
	wantOutcomes(w.t, w.run(), "")
	expect.Equal(w.t, "model calls in a run with nothing to do", len(w.model.Requests()), calls)
	expect.Equal(w.t, "notes: a comment, its reply and a confirmation more", w.notes(), notes+3)
	w.wantOpened(before)
	expect.Equal(w.t, "the declined merge request", w.gitlab.MergeRequests(shopPath)[2].State, gitlab.Closed)
	expect.Equal(w.t, "hazards", len(w.gitlab.Hazards()), 0)
}

func TestWhatAReleaseLeftIsCarriedOn(t *testing.T) {
	forEachRelease(t, func(t *testing.T, folder string) {
		w := newUpgradedWorld(t, folder)
		notes := w.notes()
		expect.Text(t, w.exec("show", "1").wantCode(exitOK).stdout, "SHOP-1", "sh run-tests.sh")

		run := wantOutcomes(t, w.run(), "BLOG-1 ready; WIKI-1 ready; MAIL-1 ready")

		expect.Text(t, run.Summary, "1 given up on")
		w.wantOpened(opened{issues: 7, branches: 6, mergeRequests: 7})
		expect.Equal(t, "notes", w.notes(), notes)
		expect.Equal(t, "turns of the fixer, whose work was saved", len(w.requests("")), 0)
		w.wantLifeToGoOn()
		total := decode[stats.Stats](w.exec("stats", "--json").wantCode(exitOK)).Total
		counts := [3]int{total.Merged, total.Declined, total.ConfirmedGone}
		expect.Equal(t, "merged, declined and gone", counts, [3]int{1, 1, 1})
	})
}

func TestWhatAReleaseLeftOnTheForgeAloneIsCarriedOn(t *testing.T) {
	forEachRelease(t, func(t *testing.T, folder string) {
		w := newUpgradedWorld(t, folder)
		notes := w.notes()
		w.loseData()

		// The forge knows nothing of an error that was given up, so it gets new tries.
		wantOutcomes(t, w.run(), "SHOP-5 ready; BLOG-1 ready; WIKI-1 ready; MAIL-1 draft evidence_lost")

		w.wantOpened(opened{issues: 8, branches: 7, mergeRequests: 8})
		expect.Equal(t, "notes", w.notes(), notes)
		w.wantLifeToGoOn()
	})
}

func TestNothingThatAReleaseOfferedHasGone(t *testing.T) {
	t.Parallel()
	today := surfaceOf(t, os.Getenv(binaryVariable), "../..")
	for _, release := range must.Get(os.ReadDir(releasesFolder)) {
		for line := range strings.Lines(readFile(filepath.Join(releasesFolder, release.Name(), surfaceFile))) {
			if !slices.Contains(today, strings.TrimSpace(line)) {
				t.Errorf("%s had this, and it is gone: %s", release.Name(), line)
			}
		}
	}
}

// The nights above render a release's prompts, but not each branch of each. Today's own prompts are
// rendered by the tests of their steps, so what they name is there for an override too.
func TestAReleasesPromptsNameOnlyWhatTodaysDo(t *testing.T) {
	field := regexp.MustCompile(`\.[A-Z][\w.]*|(?:template|block) "[^"]+"`)
	fields := func(path string) (names []string) {
		for _, action := range regexp.MustCompile(`(?s){{.*?}}`).FindAllString(readFile(path), -1) {
			names = append(names, field.FindAllString(action, -1)...)
		}
		return names
	}
	forEachRelease(t, func(t *testing.T, folder string) {
		if _, err := prompts.Load(filepath.Join(folder, "prompts")); err != nil {
			t.Fatal(err)
		}
		for _, path := range must.Get(filepath.Glob(filepath.Join(folder, "prompts", "*.md"))) {
			today := fields(filepath.Join("../../prompts", filepath.Base(path)))
			// A part may since have moved to a prompt of its own, which the old one includes.
			for i := 0; i < len(today); i++ {
				part := strings.Trim(strings.TrimPrefix(today[i], "template "), `"`)
				if strings.HasSuffix(part, ".md") && !slices.Contains(fields(path), today[i]) {
					today = append(today, fields(filepath.Join("../../prompts", part))...)
				}
			}
			for _, name := range fields(path) {
				if !slices.Contains(today, name) {
					t.Errorf("an override of %s may name %s, which today's does not", filepath.Base(path), name)
				}
			}
		}
	})
}
