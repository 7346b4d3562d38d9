package fixer

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"autofixd/internal/fixer/approval"
	"autofixd/internal/fixer/harness"
	"autofixd/internal/job"
	"autofixd/internal/llm"
	"autofixd/internal/run/progress"
)

const submitTest = "submit_test"

// Inquirer puts a question to a model that may first work in a copy with the fixer's
// tools, and may hand in a test. Nothing else that it does there is kept.
type Inquirer struct {
	*Fixer
	IsTestFile func(path string) bool
}

// Inquire decodes the model's answer into answer, and returns the test that it handed
// in, if any, even with an error. lend is called only once the model calls a tool.
func (i Inquirer) Inquire(
	ctx context.Context, question llm.Question, lend func(use func(job.Workspace) error) error, answer any,
) (*job.Objection, error) {
	request, err := i.model.Pose(ctx, question)
	if err != nil {
		return nil, err
	}
	request.CacheKey = fmt.Sprintf("autofixd:%.12x", sha256.Sum256([]byte(question.Input)))
	request.Tools = append([]llm.Tool{i.model.ShellTool(nil)}, fileToolDefinitions()...)
	handedIn := &submission{isTestFile: i.IsTestFile}
	c := &Conversation{
		fixer: i.Fixer, request: request, clock: harness.NewClock(i.settings.Timeout), thrifty: true,
		// The transcript's diff is the fix, so this copy shows none.
		diffs: &harness.Diffs{Stage: func(context.Context) (job.Change, error) { return job.Change{}, nil }},
	}
	if i.settings.Commands.Test != "" {
		c.submission, c.request.Tools = handedIn, append(c.request.Tools, submissionTool())
	}

	calls, err := c.turn(ctx)
	if llm.RefusesTools(err) {
		return nil, fmt.Errorf("%w: %w", llm.ErrNoTools, err)
	}
	if len(calls) > 0 {
		err = lend(func(ws job.Workspace) error {
			// The files that the transcript lists as read are the fixer's, so these are not kept.
			c.enter(ws, approval.New(ws, i.settings.Commands), reads{})
			return c.workInTime(ctx, func(ctx context.Context) error { return c.goOn(ctx, calls) })
		})
	}
	switch {
	case err == nil:
		c.request.Input, c.request.Counted = c.request.Input[:c.size.latestTurn], llm.Counted{}
		err = i.model.Conclude(ctx, question, c.request, &c.latest, answer)
	case errors.As(err, new(*limitReached)) && ctx.Err() == nil:
		err = c.lastWord(ctx, question, answer)
	}
	return handedIn.test, err
}

// goOn takes up the loop after a turn that was taken outside it.
func (c *Conversation) goOn(ctx context.Context, calls []llm.Call) error {
	if err := c.answer(ctx, calls); err != nil {
		return err
	}
	return c.work(ctx)
}

// lastWord asks for the answer when a limit has ended the work.
func (c *Conversation) lastWord(ctx context.Context, question llm.Question, answer any) error {
	text, err := c.fixer.prompts.Render("review-last", nil)
	if err != nil {
		return err
	}
	c.tell(ctx, text)
	return c.fixer.model.Conclude(ctx, question, c.request, nil, answer)
}

func submissionTool() llm.Tool {
	return llm.FunctionTool(submitTest,
		"Hand in a test file as it is now, as your objection. It replaces an earlier one; an empty path withdraws it.",
		json.RawMessage(`{"type": "object", "additionalProperties": false, "required": ["path"],
			"properties": {`+pathParameter+`}}`))
}

// submission is the tool that takes a test out of the copy.
type submission struct {
	isTestFile func(path string) bool
	test       *job.Objection
}

// run returns the text for the model.
func (s *submission) run(ctx context.Context, dir string, call llm.Call) string {
	var args fileArguments
	err := json.Unmarshal([]byte(call.Arguments), &args)
	result := "Handed in " + args.Path + "."
	switch {
	case err != nil:
	case args.Path == "":
		s.test, result = nil, "No test is handed in now."
	default:
		err = s.take(dir, args.Path)
	}
	if err != nil {
		result = fmt.Sprintf("Error: %s %q: %v.", submitTest, args.Path, err)
	}
	progress.Recordf(ctx, progress.Info, "%s", result)
	return result
}

func (s *submission) take(dir, name string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	if name, err = editablePath(root, name); err != nil {
		return err
	}
	if !s.isTestFile(name) {
		return errors.New("it is no test file; name and place it like the project's other tests")
	}
	content, err := harness.ReadFile(root, name)
	if err == nil {
		s.test = &job.Objection{Path: name, Content: content}
	}
	return err
}
