package triage

import (
	"context"
	"fmt"
	"slices"

	"autofixd/internal/job"
	"autofixd/internal/llm"
	"autofixd/internal/run/progress"
)

type matchInput struct {
	Report string
	Errors []string
}

type matchAnswer struct {
	Reason  string `json:"reason"`
	ShortID string `json:"shortid"`

	offered []job.Task
}

// Match returns the error that a person's words describe, or nil. It offers the
// best-ranked errors, and makes no call when there are none.
func (t Triage) Match(ctx context.Context, words string, current []job.TrackedError) (*job.TrackedError, error) {
	if len(current) == 0 {
		return nil, nil
	}
	current = slices.Clone(current)
	Rank(current)
	input, reply := matchInput{Report: words}, matchAnswer{}
	for _, listed := range current[:min(len(current), OfferLimit)] {
		task := job.Task{Name: listed.ShortID, Error: listed}
		input.Errors, reply.offered = append(input.Errors, describeTask(task)), append(reply.offered, task)
	}
	question, err := llm.NewQuestion(t.Prompts, "match", input)
	if err == nil {
		err = t.Model.Ask(ctx, question, &reply)
	}
	if err != nil {
		return nil, err
	}
	progress.Record(ctx, progress.Event{Kind: progress.Info, Text: reply.Reason})
	return reply.matched(), nil
}

// Validate refuses what the schema cannot.
func (a *matchAnswer) Validate() error {
	if a.ShortID != "" && a.matched() == nil {
		return fmt.Errorf("%q is not the short id of an error that was offered", a.ShortID)
	}
	return nil
}

func (a *matchAnswer) matched() *job.TrackedError {
	for i, task := range a.offered {
		if names(task)(a.ShortID) {
			return &a.offered[i].Error
		}
	}
	return nil
}
