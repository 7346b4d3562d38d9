package frontend

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"autofixd/internal/state"
	"autofixd/internal/text/richtext"
)

const (
	logLines = 12
	logWidth = 160
)

// Status says whether a run is going, its step, what needs a person, and the tail of the last log.
func (d *Requests) Status(ctx context.Context) (richtext.Message, error) {
	store, location := d.Night.Runner.Store, d.Night.Runner.Location
	next := "The next is at " + d.NextRun(d.Night.Runner.Now()).In(location).Format("Mon 2 Jan 15:04 MST") + "."
	runs, err := store.Runs(ctx, 1)
	if len(runs) == 0 {
		return richtext.Say("There has been no run yet. " + next), err
	}
	run := runs[0]
	name := fmt.Sprint("run ", run.ID)
	if run.DryRun {
		name = "dry " + name
	}
	message := richtext.Say(
		fmt.Sprintf("No run is going. The last, %s, started %s, cost %s, and its status is %s. %s",
			name, run.Started.In(location).Format("Mon 2 Jan 15:04"), run.Cost, run.Status, next))
	if run.Status == state.Running {
		step, err := store.LastStep(ctx, run.ID)
		if err != nil {
			return richtext.Message{}, err
		}
		message = richtext.Say(fmt.Sprintf("Run %d has been going for %s, at %s so far.", run.ID,
			d.Night.Runner.Now().Sub(run.Started).Round(time.Second), run.Cost))
		if run.DryRun {
			message.Add(richtext.Span{Text: "It is a dry run."})
		}
		message.Add(richtext.Span{Text: "Step: "}, d.Post.Words.Quote(step.Scope()+step.Text, logWidth))
	}
	if err := d.addNeeds(ctx, &message); err != nil {
		return richtext.Message{}, err
	}
	events, err := store.LastEvents(ctx, run.ID, logLines)
	var log []string
	for _, event := range events {
		log = append(log,
			event.Time.In(location).Format(time.TimeOnly)+" "+d.Post.Words.Quote(event.Text, logWidth).Text)
	}
	message.Log = strings.Join(log, "\n")
	return message, err
}

func (d *Requests) addNeeds(ctx context.Context, message *richtext.Message) error {
	outlook, err := d.Outlook(ctx)
	for _, standing := range outlook.Standings.Current() {
		if standing.NeedsAPerson() {
			message.AddDetail(richtext.Span{Text: standing.Caption(), URL: cmp.Or(standing.MergeRequestURL, standing.IssueURL)},
				richtext.Span{Text: " " + standing.Name + ": "}, d.Post.Words.Quote(standing.Title, titleWidth))
		}
	}
	for _, hold := range outlook.Holds {
		message.AddDetail(d.Post.Words.Quote(hold.Text, quoteWidth))
	}
	return err
}
