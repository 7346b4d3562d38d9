package main

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"autofixd/internal/standin/sentry"
	"autofixd/internal/testenv/expect"
)

func TestANightOnGlitchTip(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sentry = sentry.NewGlitchTip("acme", sentryToken)
	w.sentry.SetScopes("org:read", "project:read", "event:read", "event:write")
	w.sentryURL = w.serve(w.sentry)
	id := w.addBug("price", sentry.Issue{FirstSeen: time.Now().AddDate(0, -1, 0)}).ID
	w.addBug("tax", sentry.Issue{LastSeen: time.Now().AddDate(0, 0, -3)})
	configure := func(keys string) {
		w.configure("", fmt.Sprintf("sentry: {url: %q, org: acme, project: shop, environment: production, %s}", w.sentryURL, keys))
	}

	configure("kind: glitchtip")
	link := wantOutcomes(t, w.run(), "SHOP-1 ready").Attempts[0].MergeRequestURL
	expect.Text(t, w.requests("")[0].Task, "lib/price.sh")
	expect.Text(t, fmt.Sprint(w.gitlab.Issues(shopPath)), w.sentryURL+"/acme/issues/"+id)
	expect.Equal(t, "notes that were not asked for", len(w.sentry.Notes(id)), 0)

	configure("kind: glitchtip, note: true")
	wantOutcomes(t, w.run("--issue", "shop-1"), "SHOP-1 skipped already_handled")
	expect.Equal(t, "the notes", fmt.Sprint(w.sentry.Notes(id)), "[autofixd proposed a fix for this error: "+link+"]")
	w.wantOpened(opened{1, 1, 1})

	w.env = append(w.env, "AUTOFIXD_SENTRY_DSN="+strings.Replace(w.sentryURL, "://", "://public@", 1)+"/7")
	expect.Text(t, findings(w.exec("doctor")), "warning monitor AUTOFIXD_SENTRY_DSN names a server that ignores check-ins")
}
