package main

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"autofixd/internal/standin/sentry"
	"autofixd/internal/testenv/expect"
)

func TestTheNoteInSentryIsLeftOnceWhateverHappens(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	id := w.addBug("price", sentry.Issue{}).ID
	notes := func() string { return strings.Join(w.sentry.Notes(id), "\n") }
	w.configure("", fmt.Sprintf("sentry: {url: %q, org: acme, project: shop, note: true}", w.sentryURL))

	ended := w.exec("run", "--json").wantCode(exitOK)
	link := wantOutcomes(t, decode[runJSON](ended), "SHOP-1 ready").Attempts[0].MergeRequestURL
	expect.Text(t, ended.stderr, "cannot link "+link+" from Sentry", "event:write")

	w.sentry.SetScopes("org:read", "event:read", "event:write")
	w.run("--dry-run")
	w.killAt("/notes/", false)
	expect.Equal(t, "the notes after a dry run and a kill", notes(), "")

	w.killAt("/notes/", true)
	// Within the hour Sentry itself would refuse a second note, and hide the mistake.
	refuse := func(unwanted func(*http.Request) bool) {
		w.setInterceptor(func(rw http.ResponseWriter, r *http.Request, next http.Handler) {
			if unwanted(r) {
				t.Errorf("a needless %s %s", r.Method, r.URL.Path)
			}
			next.ServeHTTP(rw, r)
		})
	}
	refuse(func(r *http.Request) bool { return isPost(r, "/notes/") })
	w.run()
	refuse(func(r *http.Request) bool { return strings.HasSuffix(r.URL.Path, "/notes/") })
	w.run()
	expect.Equal(t, "the notes", notes(), "autofixd proposed a fix for this error: "+link)
}
