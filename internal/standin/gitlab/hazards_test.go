package gitlab_test

import (
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"testing"

	"autofixd/internal/standin/gitlab"
	"autofixd/internal/testenv/expect"
)

func TestRead(t *testing.T) {
	type effects = gitlab.Effects
	for markdown, want := range map[string]effects{
		"text\n/merge":            {QuickActions: []string{"/merge"}},
		"text\n\r/Clo\rse now":    {QuickActions: []string{"/Close now"}},
		"  /close":                {QuickActions: []string{"/close"}},
		"~~~\n/close\n~~~":        {QuickActions: []string{"/close"}},
		"````\n```\n/close\n````": {QuickActions: []string{"/close"}},
		"a\n /close\n/api/orders\n```\n/close\n```":  {},
		"> @all, &#64;team and \\@you":               {Mentions: []string{"@all", "@team", "@you"}},
		"`@all #1` [@all](x) a@b.c\n```\n@all\n```":  {},
		"see #1, g/p#2 and !3":                       {References: []string{"#1", "g/p#2", "!3"}},
		"<div>&#64;all &amp;4</div>":                 {Mentions: []string{"@all"}, References: []string{"&4"}},
		"```\nFixes: issues #1, #2 and g/p#3\n```":   {Closes: []string{"#1", "#2", "g/p#3"}},
		"`resolved https://h/g/p/-/issues/4`":        {Closes: []string{"https://h/g/p/-/issues/4"}},
		"implements SHOP-3F, prefix SHOP-4":          {Closes: []string{"SHOP-3F"}},
		"`[CI_skip]`":                                {SkipsCI: []string{"[CI_skip]"}},
		"![a][r] <IMG src=//h/b>\n\n[r]: http://h/a": {Images: []string{"http://h/a", "//h/b"}},
		"`![a](http://h/a)` ![a](/uploads/a)":        {},
	} {
		if got := gitlab.Read(markdown); !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %+v, want %+v", markdown, got, want)
		}
	}
}

func TestHazardsAndClosingReferences(t *testing.T) {
	s := newSite(t)
	s.commit("main", "a", "1")
	s.SetBranchLag(1)
	s.call("POST", "/issues", `{"title":"Ask @one","description":"Text\n/close"}`)
	s.call("POST", "/issues/1/notes", `{"body":"![x](https://example.invalid/x)"}`)
	_, err := s.OpenIssue(shop, developer, "A person's, @all", "/close")
	expect.NoError(t, err)
	work := s.clone()
	s.git(work, "commit", "--allow-empty", "-m", "fixup! this fixes #7 [skip ci]\n\nFixes SHOP-1")
	s.git(work, "push", "origin", "HEAD:fix")
	const form = `{"title":"Mend, close #8","description":"Closes #1\nCloses #2\nFixes SHOP-1","source_branch":"fix","target_branch":"main"}`
	if first, second := s.call("POST", "/merge_requests", form), s.call("POST", "/merge_requests", form); first.Code != http.StatusBadRequest || second.Code != http.StatusCreated {
		t.Fatalf("just after the push: %d, then %d", first.Code, second.Code)
	}

	var got []string
	for _, hazard := range s.Hazards() {
		got = append(got, fmt.Sprint(hazard.Kind, ": ", hazard.Text))
	}
	want := []string{
		"mention: @one", "quick action: /close", "remote image: https://example.invalid/x",
		"skip ci: [skip ci]", "closing reference: #7", "draft commit: fixup!",
		"closing reference: #8", "closing reference: #2",
	}
	if !slices.Equal(got, want) {
		t.Errorf("hazards:\n got %q\nwant %q", got, want)
	}
	if closes := s.MergeRequests(shop)[0].Closes; !slices.Equal(closes, []string{"#1", "#2", "#7", "#8", "SHOP-1"}) {
		t.Errorf("closes %v", closes)
	}
}
