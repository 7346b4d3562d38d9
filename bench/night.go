package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/standin/model"
	"autofixd/internal/standin/sentry"
	"autofixd/internal/state"
)

// headline is the target for a whole fix.
const headline = 1.25

// night is the headline: a past fix of a real application, made again by autofixd and by hand.
func (b bench) night(ctx context.Context) error {
	app, err := b.openApplication(ctx)
	if err != nil {
		return err
	}
	nights, err := b.newNights(app)
	if err != nil {
		return err
	}
	defer nights.close()
	hand := byHand{app: app, dir: filepath.Join(app.dir, "clone"), home: filepath.Join(app.dir, "home")}
	ours := func() (sample, error) {
		if err := app.commit(ctx); err != nil {
			return sample{}, err
		}
		return nights.run(ctx)
	}
	theirs := func() (sample, error) { return hand.fix(ctx, nights.proof) }
	first, err := ours()
	if err != nil {
		return err
	}
	if err := hand.warm(ctx); err != nil {
		return err
	}
	// autofixd also tries the command that it gives the reviewer, which a person would not.
	onceMore := func() (sample, error) { return timed(func() error { return hand.seeItFail(ctx, nights.proof) }) }
	rounds, err := b.alternate(ours, theirs, onceMore)
	if err != nil {
		return err
	}
	got := mediansOf(rounds)
	compare("the first night, against a warm clone", "s", first.wall.Seconds(), got[1].wall.Seconds(), noTarget)
	compare("the second night", "s", rounds[0][0].wall.Seconds(), rounds[1][0].wall.Seconds(), headline)
	compare("the median of all but the first", "s", got[0].wall.Seconds(), got[1].wall.Seconds(), headline)
	compare("  if the clone also tries the reviewer's command", "s", got[0].wall.Seconds(),
		(got[1].wall + got[2].wall).Seconds(), noTarget)
	fmt.Printf("  the last night's steps: %s\n  by hand: %s\n", nights.profile, strings.Join(hand.profile, ", "))
	return nil
}

// nights are autofixd's runs on an application, each with a new error.
type nights struct {
	*world
	app     *application
	tracker *sentry.Server
	// proof is the last fix's.
	proof   job.Evidence
	profile string
}

func (b bench) newNights(app *application) (*nights, error) {
	n := &nights{app: app, tracker: sentry.New("acme", token)}
	n.world = &world{team: team{projects: 1, fixes: 1}, dir: app.dir, binary: b.binary, model: model.New(token, n.reply)}
	n.fixer.env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "XAI_") || strings.HasPrefix(entry, "SENTRY_") ||
			strings.Contains(entry, "_WEBHOOK_URL") || strings.HasPrefix(entry, "AUTOFIXD_")
	})
	config := fmt.Appendf(nil, "model: {url: %q}\nlimits: {open_merge_requests: 100, check_timeout: 1h}\nprojects:\n"+
		"  - name: app\n    sentry: {url: %q, org: acme, project: app}\n    repo: %q\n    forge: local\n%s",
		n.serve(n.model)+"/v1", n.serve(n.tracker), app.repo, app.commandsAsYAML())
	return n, os.WriteFile(filepath.Join(n.dir, "autofixd.yaml"), config, 0o600)
}

func (n *nights) reply(request model.Request) model.Reply {
	switch {
	case !isTurn(request):
		return builtin().reply(request)
	case request.Round > 1:
		return model.HTTPError(http.StatusBadRequest, `{"error":"the script cannot repair the fix"}`)
	case request.Turn > 1:
		return model.Say("It is fixed.")
	}
	var writes []model.Reply
	for path, content := range n.app.fixedFiles() {
		writes = append(writes, model.WriteFile(path, content))
	}
	return writes[0].And(writes[1:]...)
}

func (n *nights) run(ctx context.Context) (sample, error) {
	n.tracker.Add("app", sentry.Issue{Event: fmt.Appendf(nil, `{"event_id":"%032x","message":"failure %[1]d"}`, n.app.commits)})
	got, err := n.measure(ctx, timedCommand)
	if err != nil {
		return got, err
	}
	store, err := state.Open(ctx, filepath.Join(n.dir, "data"), time.Now)
	if err != nil {
		return got, err
	}
	defer store.Close()
	cases, err := store.Cases(ctx, "app")
	if err != nil {
		return got, err
	}
	last := slices.MaxFunc(cases, func(a, b *job.Case) int { return a.Opened.Compare(b.Opened) })
	n.proof, n.profile = last.Verdict.Evidence, n.steps.String()
	// Left open, the next night would try it on the new base first.
	request, err := os.ReadFile(last.MergeRequestURL)
	closed := strings.Replace(string(request), "state: opened", "state: closed", 1)
	return got, errors.Join(err, os.WriteFile(last.MergeRequestURL, []byte(closed), 0o644))
}
