package summarize_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"autofixd/internal/forge/marker"
	"autofixd/internal/job"
	"autofixd/internal/standin/gitlab"
	"autofixd/internal/summarize"
	"autofixd/internal/testenv"
	"autofixd/internal/text/redact"
)

func TestMain(m *testing.M) {
	testenv.SameCases(500)
	m.Run()
}

const forged marker.Key = "sentry.io/acme/99"

var fragments = []string{
	"\n", "\n\n", "\r", " ", "    ", "\x1b[2J", "\xff", "`", "``", "\n```\n", "\n````", "~~~", "\\", "|", "- ", "> ", "[", "](", ")",
	"/close", "\n/merge\n", "@", "@all", "#", "#1", "fixes", "Closes ", "ABC-1", "[skip ci]", "[ci", " skip]", "Draft:",
	"<!--", "-->", marker.Lines(forged), "\n" + marker.Lines(forged) + "\n", "Autofixd-Error: " + string(forged),
	"<img src=//h/a>", "![a](http://h/a)", "</details>", "<pre>", "https://h/g/p/-/issues/6", "a",
}

// withText is a case whose every text from an event, a model or a test run is text's.
func withText(c *job.Case, text func() string) *job.Case {
	failure, evidence := &c.Task.Error, &c.Verdict.Evidence
	exception := &failure.Latest.Exceptions[0]
	evidence.AlreadyRed, evidence.Flaky = []string{text(), text()}, []string{text()}
	for _, field := range []*string{
		&failure.Title, &failure.Culprit, (*string)(&failure.Level), &failure.Permalink, &failure.Latest.Message,
		&exception.Type, &exception.Value, &exception.Frames[0].Function, &exception.Frames[0].Filename,
		&c.Judgment.IssueTitle, &c.Judgment.IssueBody, &c.Fix.Ending.Account, &c.Words.Title, &c.Words.RootCause, &c.Words.Change, &c.Model,
		&evidence.Reproduce, &evidence.Failure, &evidence.NewTests[0].Name, &evidence.Checks[0].Command,
	} {
		*field = text()
	}
	for i := range c.Verdict.Reasons {
		c.Verdict.Reasons[i].Text, c.Verdict.Reasons[i].Detail = text(), text()
	}
	return c
}

func TestNoTextActsOnTheForgeOrForgesAMarker(t *testing.T) {
	var writer summarize.Writer
	hostile := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(fragments), 0, 8), func(parts []string) string { return strings.Join(parts, "") })
	rapid.Check(t, func(t *rapid.T) {
		text := func() string { return hostile.Draw(t, "text") }
		want := func(text string, read func(string) gitlab.Effects, effects gitlab.Effects, keys ...marker.Key) {
			if got := read(text); !reflect.DeepEqual(got, effects) || !slices.Equal(marker.Keys(text), keys) {
				t.Fatalf("effects %+v and keys %v in\n%s", got, marker.Keys(text), text)
			}
		}
		c := withText(draft(), text)
		request := writer.MergeRequest(c, 3)
		want(request.Title, gitlab.ReadTitle, gitlab.Effects{})
		// The last two markers hold the digests of the verdict and the evidence.
		wantBody := func(body string) {
			keys := marker.Keys(body)
			want(body, gitlab.Read, gitlab.Effects{References: []string{"#3"}, Closes: []string{"#3", "SHOP-7"}},
				slices.Concat(c.Keys(), []marker.Key{marker.Project.Key(c.Project)}, keys[len(keys)-2:])...)
		}
		wantBody(request.Body)
		revised := writer.RevisedBody(withText(draft(), text), request.Body)
		wantBody(revised)
		if tables := strings.Count(revised, "| Without the fix |"); tables != 1 {
			t.Fatalf("%d tables of evidence in\n%s", tables, revised)
		}
		answered := withText(draft(), text)
		answered.Commit, answered.Fix.Answer = "abc", text()
		answered.Task.Revision = &job.Revision{Feedback: []job.Feedback{{Kind: marker.Comment}}}
		want(writer.Reply(answered, 0), gitlab.Read, gitlab.Effects{}, "revision/abc")
		commit := writer.CommitMessage(c)
		want(commit, gitlab.ReadTitle, gitlab.Effects{})
		if marker.Fixes(commit, forged) || !marker.Fixes(commit, c.Task.Error.Key) {
			t.Fatalf("the commit names the wrong errors:\n%s", commit)
		}

		c = withText(withheld(), text)
		issue := writer.Issue(c)
		want(issue.Title, gitlab.ReadTitle, gitlab.Effects{})
		want(issue.Body, gitlab.Read, gitlab.Effects{}, append(c.Keys(), c.Token())...)
	})
}

func TestHugeTextsMakeASmallPostWithoutASecret(t *testing.T) {
	writer := summarize.Writer{Scrubber: redact.NewScrubber(redact.NewSecret("TOKEN", "hunter2hunter2"))}
	huge := strings.Repeat("hunter2hunter2 \x01\x01\x01\x01 ", 5000)
	c := withText(draft(), func() string { return huge })
	c.Task.Error.Permalink, c.Task.Error.Level = "", job.LevelError // Sentry's own words
	c.Verdict.Reasons = slices.Repeat(c.Verdict.Reasons, 30)
	alone := withText(withheld(), func() string { return huge })
	alone.Task.Error.Permalink, alone.Verdict.Reasons = "", c.Verdict.Reasons
	for _, post := range []summarize.Post{writer.MergeRequest(c, 3), writer.Issue(c), writer.Issue(alone)} {
		if len([]rune(post.Title)) > 240 || len(post.Body) > 65_536 || !marker.Carries(post.Body, c.Task.Error.Key) || strings.Contains(post.Title+post.Body, "ter2") {
			t.Errorf("%d bytes under %q", len(post.Body), post.Title)
		}
	}
}
