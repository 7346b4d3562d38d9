package forge_test

import (
	"context"
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"autofixd/internal/forge"
	"autofixd/internal/forge/gitlab"
	"autofixd/internal/forge/local"
	"autofixd/internal/forge/marker"
	standin "autofixd/internal/standin/gitlab"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/text/redact"
)

// bench is one forge, and what a person can do and see there.
type bench struct {
	// connect returns a new client, as after a restart.
	connect    func() forge.Forge
	closeIssue func(number int)
	settle     func(number int, state forge.State)
	comments   func(issue int) int
	// notes, labels and relabel are a merge request's.
	notes, labels func(request int) []string
	relabel       func(request int, labels ...string)
	// draftPrefix starts a draft's title.
	draftPrefix string
	// sharesNumbers means that issues and merge requests are counted together, and dated by the real clock.
	sharesNumbers bool

	// The local forge has none of these. settings are those of the next connect.
	settings    *forge.Settings
	issueLabels func(issue int) []string
	makePublic  func()
	// paste has a stranger put body in an issue of their own, and in a comment on this one.
	paste func(issue int, body string)
}

func noon() time.Time { return time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC) }

func sameItems(got []string, want ...string) bool {
	return slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want)))
}

const shop = "acme/shop"

func gitlabWithBranches(t *testing.T) (server *standin.Server, repoDir string) {
	server = standin.New(t.TempDir(), "token")
	server.SetClock(noon)
	repoDir, err := server.AddProject(shop)
	expect.NoError(t, err)
	for _, branch := range []string{"main", "autofix/A", "autofix/A-2"} {
		_, err := server.Commit(shop, branch, standin.Person{Username: "developer"}, map[string]string{"file": branch})
		expect.NoError(t, err)
	}
	return server, repoDir
}

func benchOf(t *testing.T, server *standin.Server) bench {
	web := httptest.NewServer(server)
	t.Cleanup(web.Close)
	settings := &forge.Settings{Repo: web.URL + "/" + shop, Token: redact.NewSecret("GITLAB_TOKEN", "token")}
	stranger := standin.Person{Username: "stranger"}
	server.AddUser(stranger)
	server.AddUser(standin.Person{Username: "colleague", Role: standin.Developer})
	return bench{
		settings: settings, draftPrefix: "Draft: ",
		issueLabels: func(issue int) []string { return server.Issues(shop)[issue-1].Labels },
		makePublic:  func() { expect.NoError(t, server.SetFeatures(shop, standin.Features{Public: true})) },
		paste: func(issue int, body string) {
			_, err := server.OpenIssue(shop, stranger, "Mine", body)
			expect.NoError(t, errors.Join(err, server.Comment(shop, issue, stranger, body)))
		},
		connect: func() forge.Forge {
			client, err := gitlab.New(*settings)
			expect.NoError(t, err)
			return client
		},
		closeIssue: func(number int) { expect.NoError(t, server.CloseIssue(shop, number)) },
		settle: func(number int, state forge.State) {
			if state == forge.Merged {
				expect.NoError(t, server.Merge(shop, number))
			} else {
				expect.NoError(t, server.CloseMergeRequest(shop, number))
			}
		},
		comments: func(issue int) int { return len(server.Issues(shop)[issue-1].Notes) },
		notes: func(request int) (bodies []string) {
			for _, note := range server.MergeRequests(shop)[request-1].Notes {
				bodies = append(bodies, note.Body)
			}
			return bodies
		},
		labels: func(request int) []string { return server.MergeRequests(shop)[request-1].Labels },
		relabel: func(request int, labels ...string) {
			expect.NoError(t, server.RelabelMergeRequest(shop, request, labels...))
		},
	}
}

func localBench(t *testing.T) bench {
	dir := filepath.Join(t.TempDir(), "forge")
	setState := func(folder string, number int, state forge.State) {
		path := filepath.Join(dir, folder, fmt.Sprint(number, ".md"))
		text, err := os.ReadFile(path)
		expect.NoError(t, err)
		expect.NoError(t, os.WriteFile(path, []byte(strings.Replace(string(text), "state: opened", "state: "+string(state), 1)), 0o644))
	}
	read := func(path string) string {
		text, err := os.ReadFile(path)
		expect.NoError(t, err)
		return string(text)
	}
	requestFile := func(number int) string { return filepath.Join(dir, "merge-requests", fmt.Sprint(number, ".md")) }
	labelsLine := regexp.MustCompile(`(?m)^labels: \[(.*)\]$`)
	return bench{
		draftPrefix: "Draft: ",
		notes: func(request int) (bodies []string) {
			paths, _ := filepath.Glob(filepath.Join(dir, "comments", fmt.Sprint("merge-request-", request), "*"))
			for _, path := range paths {
				_, body, _ := strings.Cut(read(path), "\n---\n")
				bodies = append(bodies, strings.TrimSpace(body))
			}
			return bodies
		},
		labels: func(request int) []string {
			return strings.Split(strings.ReplaceAll(labelsLine.FindStringSubmatch(read(requestFile(request)))[1], "'", ""), ", ")
		},
		relabel: func(request int, labels ...string) {
			text := labelsLine.ReplaceAllString(read(requestFile(request)), "labels: ["+strings.Join(labels, ", ")+"]")
			expect.NoError(t, os.WriteFile(requestFile(request), []byte(text), 0o644))
		},
		connect:    func() forge.Forge { return local.New(dir, noon) },
		closeIssue: func(number int) { setState("issues", number, forge.Closed) },
		settle:     func(number int, state forge.State) { setState("merge-requests", number, state) },
		comments: func(issue int) int {
			entries, _ := os.ReadDir(filepath.Join(dir, "comments", fmt.Sprint("issue-", issue)))
			return len(entries)
		},
	}
}

func onEachRemoteForge(t *testing.T, test func(*testing.T, bench)) {
	t.Run("gitlab", func(t *testing.T) {
		server, _ := gitlabWithBranches(t)
		test(t, benchOf(t, server))
	})
	onEachHub(t, func(t *testing.T, h *hubBench) { test(t, h.bench()) })
}

func onEachForge(t *testing.T, test func(*testing.T, bench)) {
	onEachRemoteForge(t, test)
	t.Run("local", func(t *testing.T) { test(t, localBench(t)) })
}

func listOwn(t *testing.T, f forge.Forge) forge.Record {
	t.Helper()
	record, err := f.ListOwn(t.Context(), nil)
	expect.NoError(t, err)
	return record
}

func openIssue(t *testing.T, f forge.Forge, token marker.Key) forge.Issue {
	t.Helper()
	issue, err := f.OpenIssue(t.Context(), forge.NewIssue{Token: token, Title: "Crash", Body: "It crashes."})
	expect.NoError(t, err)
	return issue
}

func openRequest(t *testing.T, f forge.Forge, branch string, draft bool) forge.MergeRequest {
	t.Helper()
	request, err := f.OpenMergeRequest(t.Context(), forge.NewMergeRequest{
		Title: "Mend", Body: "Mended.\n\n" + marker.Lines(marker.Key("k")), Branch: branch, Base: "main", Draft: draft,
	})
	expect.NoError(t, err)
	return request
}

func TestSurveyFindsWhatWasOpened(t *testing.T) {
	onEachForge(t, func(t *testing.T, b bench) {
		f := b.connect()
		empty := listOwn(t, f)
		if empty.Author == "" || len(empty.Issues)+len(empty.MergeRequests) > 0 {
			t.Fatalf("at first: %+v", empty)
		}
		const title = `key: "value" # é --- null`
		issue, err := f.OpenIssue(t.Context(), forge.NewIssue{Token: "b", Title: title,
			Body: "---\nstate: closed\n---\n\n" + marker.Lines(marker.Key("a")) + "\n" + marker.Lines(marker.Key("b"))})
		expect.NoError(t, err)
		created, first := func(time.Time) time.Time { return noon() }, 1
		if b.sharesNumbers {
			first, created = 2, func(got time.Time) time.Time {
				if time.Since(got).Abs() > time.Hour {
					return time.Now()
				}
				return got
			}
		}
		want := forge.Issue{Number: 1, URL: issue.URL, Title: title, Open: true, Keys: []marker.Key{"a", "b"}, Created: created(issue.Created)}
		if !reflect.DeepEqual(issue, want) || !strings.Contains(issue.URL, "/issues/1") {
			t.Errorf("got %+v, want %+v", issue, want)
		}
		draft, ready := openRequest(t, f, "autofix/A", true), openRequest(t, f, "autofix/A-2", false)
		wantDraft := forge.MergeRequest{Number: first, URL: draft.URL, Title: b.draftPrefix + "Mend", Branch: "autofix/A",
			State: forge.Opened, Draft: true, Keys: []marker.Key{"k"}, Created: created(draft.Created)}
		if !reflect.DeepEqual(draft, wantDraft) || ready.Draft || ready.Title != "Mend" || ready.Number != first+1 || ready.URL == draft.URL {
			t.Errorf("got %+v and %+v", draft, ready)
		}
		all := forge.Record{Author: empty.Author, Email: empty.Email, InDataFolder: empty.InDataFolder, Issues: []forge.Issue{issue}, MergeRequests: []forge.MergeRequest{draft, ready}}
		if got := listOwn(t, b.connect()); !reflect.DeepEqual(got, all) {
			t.Errorf("got %+v, want %+v", got, all)
		}
	})
}

func TestAnIssueIsOpenedOnceInAnyState(t *testing.T) {
	onEachForge(t, func(t *testing.T, b bench) {
		openIssue(t, b.connect(), "h/o/12")
		if other := openIssue(t, b.connect(), "h/o/1"); other.Number != 2 {
			t.Errorf("another token got %+v", other)
		}
		b.closeIssue(1)
		if again := openIssue(t, b.connect(), "h/o/12"); again.Number != 1 || again.Open {
			t.Errorf("the repeat got %+v", again)
		}
		if issues := listOwn(t, b.connect()).Issues; len(issues) != 2 || issues[0].Open || !issues[1].Open {
			t.Errorf("issues: %+v", issues)
		}
	})
}

func TestAMergeRequestIsOpenedOnceInAnyState(t *testing.T) {
	for _, state := range []forge.State{forge.Opened, forge.Closed, forge.Merged} {
		onEachForge(t, func(t *testing.T, b bench) {
			openRequest(t, b.connect(), "autofix/A", false)
			if state != forge.Opened {
				b.settle(1, state)
			}
			again := openRequest(t, b.connect(), "autofix/A", true)
			if all := listOwn(t, b.connect()).MergeRequests; again.Number != 1 || again.State != state || again.Draft || !reflect.DeepEqual(all, []forge.MergeRequest{again}) {
				t.Errorf("%s: the repeat got %+v among %+v", state, again, all)
			}
		})
	}
}

func TestACommentIsMadeOnce(t *testing.T) {
	onEachForge(t, func(t *testing.T, b bench) {
		openIssue(t, b.connect(), "a")
		openIssue(t, b.connect(), "b")
		for _, token := range []marker.Key{"a", "c", "a", "c"} {
			expect.NoError(t, b.connect().Comment(t.Context(), 1, token, "Again."))
		}
		expect.NoError(t, b.connect().Comment(t.Context(), 2, "c", "Again."))
		if keys := listOwn(t, b.connect()).Issues[0].Keys; b.comments(1) != 2 || b.comments(2) != 1 || !slices.Equal(keys, []marker.Key{"a"}) {
			t.Errorf("%d and %d comments, keys %v", b.comments(1), b.comments(2), keys)
		}
	})
}

const works, broken = "client: it works", "client: still broken"

var (
	itWorks     = forge.LabelledComment{MergeRequest: 1, Token: "report/1/works", Body: "It works.", Label: works, Replaces: broken}
	stillBroken = forge.LabelledComment{MergeRequest: 1, Token: "report/1/broken", Body: "Still broken.", Label: broken, Replaces: works}
)

func TestANoteIsMadeOnceAndChangesOnlyOurLabel(t *testing.T) {
	onEachForge(t, func(t *testing.T, b bench) {
		openRequest(t, b.connect(), "autofix/A", true)
		openRequest(t, b.connect(), "autofix/A-2", false)
		b.relabel(1, "urgent", forge.Label)
		before := listOwn(t, b.connect())
		for i, step := range []struct {
			note  forge.LabelledComment
			label string
		}{{stillBroken, broken}, {stillBroken, broken}, {itWorks, works}, {stillBroken, works}} {
			expect.NoError(t, b.connect().CommentWithLabel(t.Context(), step.note))
			if got := b.labels(1); !sameItems(got, "urgent", forge.Label, step.label) {
				t.Errorf("step %d: labels %q", i, got)
			}
		}
		want := []string{"Still broken.\n\n" + marker.Lines(stillBroken.Token), "It works.\n\n" + marker.Lines(itWorks.Token)}
		if got := b.notes(1); !slices.Equal(got, want) {
			t.Errorf("notes: %q", got)
		}
		expect.NoError(t, b.connect().CommentWithLabel(t.Context(), forge.LabelledComment{MergeRequest: 2, Token: itWorks.Token, Body: "No label."}))
		if got := listOwn(t, b.connect()); !reflect.DeepEqual(got, before) || len(b.notes(2)) != 1 || !slices.Equal(b.labels(2), []string{forge.Label}) {
			t.Errorf("got %+v, want %+v; the other has %q and %q", got, before, b.notes(2), b.labels(2))
		}
	})
}

func TestABadNoteChangesNothing(t *testing.T) {
	onEachForge(t, func(t *testing.T, b bench) {
		openRequest(t, b.connect(), "autofix/A", false)
		for _, note := range []forge.LabelledComment{
			{Token: "a b", Label: works}, {Token: "a", Label: "a,b"}, {Token: "a", Replaces: "a,autofix"}, {Token: "a", Label: works, Replaces: works},
		} {
			note.MergeRequest = 1
			if err := b.connect().CommentWithLabel(t.Context(), note); err == nil || len(b.notes(1)) > 0 || !slices.Equal(b.labels(1), []string{forge.Label}) {
				t.Errorf("%+v: %v, labels %q", note, err, b.labels(1))
			}
		}
	})
}

func TestADryRunsNoteIsADraft(t *testing.T) {
	onEachForge(t, func(t *testing.T, b bench) {
		openRequest(t, b.connect(), "autofix/A", false)
		drafts := localBench(t)
		expect.NoError(t, forge.DryRun(b.connect(), drafts.connect()).CommentWithLabel(t.Context(), itWorks))
		if len(b.notes(1)) != 0 || len(b.labels(1)) != 1 || len(drafts.notes(1)) != 1 {
			t.Errorf("notes %q, labels %q, drafts %q", b.notes(1), b.labels(1), drafts.notes(1))
		}
	})
}

func TestConcurrentRepeatsOpenOneIssueEach(t *testing.T) {
	onEachForge(t, func(t *testing.T, b bench) {
		f := b.connect()
		var writers sync.WaitGroup
		for i := range 12 {
			writers.Go(func() {
				if _, err := f.OpenIssue(t.Context(), forge.NewIssue{Token: marker.Key(fmt.Sprint(i % 3)), Title: "Crash"}); err != nil {
					t.Error(err)
				}
			})
		}
		writers.Wait()
		if issues := listOwn(t, f).Issues; len(issues) != 3 {
			t.Errorf("issues: %+v", issues)
		}
	})
}

func TestNothingIsWrittenWithABadTokenOrAfterAStop(t *testing.T) {
	onEachForge(t, func(t *testing.T, b bench) {
		f := b.connect()
		openIssue(t, f, "a")
		for _, token := range []marker.Key{"", "a b", "a -->\n<!-- autofixd:b"} {
			if _, err := f.OpenIssue(t.Context(), forge.NewIssue{Token: token, Title: "Crash"}); err == nil || f.Comment(t.Context(), 1, token, "Text") == nil {
				t.Errorf("%q was taken as a token", token)
			}
		}
		stop := errors.New("stopped")
		ctx, cancel := context.WithCancelCause(t.Context())
		cancel(stop)
		if _, err := f.OpenIssue(ctx, forge.NewIssue{Token: "b", Title: "Crash"}); !errors.Is(err, stop) {
			t.Errorf("after a stop: %v", err)
		}
		if issues := listOwn(t, f).Issues; len(issues) != 1 || b.comments(1) != 0 {
			t.Errorf("issues: %+v", issues)
		}
	})
}

func TestADryRunReadsTheForgeAndWritesDrafts(t *testing.T) {
	onEachForge(t, func(t *testing.T, b bench) {
		openIssue(t, b.connect(), "a")
		openIssue(t, b.connect(), "b")
		before := listOwn(t, b.connect())
		drafts := localBench(t)
		dry := forge.DryRun(b.connect(), drafts.connect())

		openIssue(t, dry, "c")
		openRequest(t, dry, "autofix/never-pushed", false)
		expect.NoError(t, dry.Comment(t.Context(), 2, "d", "Again."))

		if got := listOwn(t, dry); !reflect.DeepEqual(got, before) || b.comments(2) != 0 {
			t.Errorf("got %+v, want %+v", got, before)
		}
		if got := listOwn(t, drafts.connect()); len(got.Issues) != 1 || len(got.MergeRequests) != 1 || drafts.comments(2) != 1 {
			t.Errorf("drafts: %+v", got)
		}
	})
}
