package review

import (
	"context"
	"errors"
	"slices"

	"autofixd/internal/job"
	"autofixd/internal/llm"
	"autofixd/internal/run/progress"
	"autofixd/internal/text/clip"
	"autofixd/internal/text/linediff"
)

const (
	// Turns is how many a reviewer has for trying to break a change.
	Turns = 6
	// A test and its failure must fit into a repair's prompt together.
	testLimit, failureLimit = 3500, 2000
)

// Inquirer is a model that may work in a copy before it answers, and hand in a test.
type Inquirer interface {
	Inquire(
		ctx context.Context, question llm.Question, lend func(use func(job.Workspace) error) error, answer any,
	) (*job.Objection, error)
}

// Bench has the copies, and runs a reviewer's test.
type Bench interface {
	Lend(ctx context.Context, change job.Change, use func(job.Workspace) error) error
	TryObjection(ctx context.Context, change job.Change, test job.Objection) (job.Status, string, error)
	IsTestFile(path string) bool
}

// challenge lets the model try to break the change before it answers the question.
// What is added to the question has templates of its own, so that an override of the others loses nothing.
func (r Reviewer) challenge(
	ctx context.Context, question llm.Question, change job.Change, reply *answer,
) (*job.Objection, error) {
	tools, toolsErr := r.Prompts.Render("review-tools", struct {
		Turns    int
		Commands job.Commands
		AskFirst bool
	}{Turns, r.Commands, r.AskFirst})
	leads, leadsErr := r.Prompts.Render("review-leads", r.leads(change))
	if err := errors.Join(toolsErr, leadsErr); err != nil {
		return nil, err
	}
	wider := question
	wider.Instructions += "\n\n" + tools
	if leads != "" {
		wider.Input += "\n\n" + leads
	}
	lend := func(use func(job.Workspace) error) error { return r.Bench.Lend(ctx, change, use) }
	objection, err := r.Inquirer.Inquire(ctx, wider, lend, reply)
	if errors.Is(err, llm.ErrNoTools) {
		progress.Recordf(ctx, progress.Warning, "The review only reads the change (`review: read` in the project's "+
			"config ends this warning), because %v", err)
		return nil, r.Model.Ask(ctx, question, reply)
	}
	if objection != nil {
		objection.Why = reply.Reason
	}
	return objection, err
}

// weigh runs an objection's test, and adjusts what was said in words. A test that fails
// takes the place of the words, one that passes refutes them, and one that did not run says nothing.
func (r Reviewer) weigh(
	ctx context.Context, change job.Change, objection job.Objection, said []job.Reason,
) ([]job.Reason, error) {
	status, failure, err := r.Bench.TryObjection(ctx, change, objection)
	if err != nil {
		return nil, err
	}
	if status != job.StatusFailed && status != job.StatusPassed {
		progress.Recordf(ctx, progress.Info, "The review's test is dropped, since it was %s", status)
		return said, nil
	}
	said = slices.DeleteFunc(said, func(reason job.Reason) bool { return reason.Code == job.HidesSymptom })
	if status == job.StatusPassed {
		progress.Recordf(ctx, progress.Info, "The review's test passes with the change, so its objection is dropped")
		return said, nil
	}
	return append(said, job.Reason{
		Code: job.ReviewTestFails, Repairable: true, Objection: &objection,
		Text: "The review wrote a test that fails with the change. " + objection.Why,
		Detail: "The review's lines in " + objection.Path + ", which are not part of the change:\n\n" +
			clip.Middle(r.written(change, objection), testLimit) + "\n" + clip.Middle(failure, failureLimit),
	}), nil
}

// written leaves out what the test's file held already.
func (r Reviewer) written(change job.Change, objection job.Objection) string {
	onBase, _ := r.Source.ReadFile(objection.Path) // a new file has no text there
	before := string(onBase)
	for _, file := range change.Files {
		if file.Path == objection.Path {
			before = r.text(file, file.After)
		}
	}
	return linediff.Added(before, objection.Content)
}
