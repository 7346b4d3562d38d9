// Package triage has a cheap model choose the error most worth fixing, judge
// whether code can fix it, and write its issue.
package triage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"autofixd/internal/job"
	"autofixd/internal/llm"
	"autofixd/prompts"
)

// Model answers a question under a schema.
type Model interface {
	Ask(ctx context.Context, question llm.Question, answer any) error
}

// Triage asks one model.
type Triage struct {
	Model   Model
	Prompts *prompts.Set
}

// Offer is what the model chooses from.
type Offer struct {
	Tasks   []job.Task
	Signals []Reading
	// Lessons are what reviewers made of earlier fixes.
	Lessons []string
	// Named means that a person asked for the one task, so there is nothing to choose.
	Named bool
}

// Choice is the model's answer, reduced to what was offered.
type Choice struct {
	// Task is nil when nothing is worth fixing.
	Task     *job.Task
	Judgment job.Judgment
	// Others share Task's cause, by the model's word or by their stacks.
	Others []job.TrackedError
	// Rest is what is left of the offer.
	Rest    []job.Task
	Remark  string
	Refused []Refusal
}

// Choose makes one call, and one more if the answer is invalid.
func (t Triage) Choose(ctx context.Context, offer Offer) (Choice, error) {
	var refused []Refusal
	choice, err := t.chooseAround(ctx, offer, &refused)
	choice.Refused = refused
	return choice, err
}

func (t Triage) ask(ctx context.Context, offer Offer) (Choice, error) {
	question, err := llm.NewQuestion(t.Prompts, "triage", describe(offer))
	if err != nil {
		return Choice{}, err
	}
	reply := answer{offer: offer}
	if err := t.Model.Ask(ctx, question, &reply); err != nil {
		return Choice{}, err
	}
	return reply.choice(), nil
}

// sameCauseLimit bounds the errors that one answer, which a stranger's text may
// have steered, can mark as handled.
const sameCauseLimit = 5

type answer struct {
	Summary string `json:"summary_text"`
	// Only the id is read: Sentry's own title and link are known already.
	Chosen *struct {
		ShortID string `json:"shortid"`
	} `json:"chosen"`
	Fixable          bool     `json:"code_fixable"`
	NotFixableReason string   `json:"not_fixable_reason"`
	IssueTitle       string   `json:"issue_title"`
	IssueBody        string   `json:"issue_body"`
	SameCause        []string `json:"same_cause"`

	offer Offer
}

// Validate refuses what the schema cannot.
func (a *answer) Validate() error {
	chosen := a.chosen()
	if chosen == nil && a.Chosen != nil {
		return fmt.Errorf("%q is not the short id of an error that was offered", a.Chosen.ShortID)
	}
	if chosen != nil && !a.Fixable && strings.TrimSpace(a.NotFixableReason) == "" {
		return errors.New("code_fixable is false, but not_fixable_reason names no cause")
	}
	return nil
}

func (a *answer) chosen() *job.Task {
	for i, task := range a.offer.Tasks {
		if a.offer.Named || a.Chosen != nil && names(task)(a.Chosen.ShortID) {
			return &a.offer.Tasks[i]
		}
	}
	return nil
}

func (a *answer) choice() Choice {
	choice := Choice{Task: a.chosen(), Remark: strings.TrimSpace(a.Summary)}
	if choice.Task == nil {
		choice.Rest = a.offer.Tasks
		return choice
	}
	choice.Judgment = job.Judgment{
		Fixable:          a.Fixable,
		NotFixableReason: strings.TrimSpace(a.NotFixableReason),
		IssueTitle:       cmp.Or(strings.TrimSpace(a.IssueTitle), choice.Task.Error.Title, choice.Task.Name),
		IssueBody:        strings.TrimSpace(a.IssueBody),
	}
	cause, alike := choice.Task.Cause(), a.SameCause[:min(len(a.SameCause), sameCauseLimit)]
	for _, task := range a.offer.Tasks {
		switch {
		case task.Error.Key == choice.Task.Error.Key:
		case slices.ContainsFunc(alike, names(task)), cause != "" && task.Cause() == cause:
			choice.Others = append(choice.Others, task.Error)
		default:
			choice.Rest = append(choice.Rest, task)
		}
	}
	return choice
}

func names(task job.Task) func(string) bool {
	return func(shortID string) bool { return strings.EqualFold(strings.TrimSpace(shortID), task.Name) }
}
