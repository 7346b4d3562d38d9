// Package summarize writes what people read: the issue, the merge request, the
// commit message and the morning summary. A model supplies a few sentences; the
// verdict, the evidence and every count are written here.
package summarize

import (
	"context"
	"fmt"
	"strings"

	"autofixd/internal/job"
	"autofixd/internal/llm"
	"autofixd/internal/run/progress"
	"autofixd/prompts"
)

// Model answers a question under a schema.
type Model interface {
	Ask(ctx context.Context, question llm.Question, answer any) error
}

// Describer has a model put a change into words.
type Describer struct {
	Model   Model
	Prompts *prompts.Set
}

type wordsInput struct{ Error, Account, Diff string }

// Describe always returns words: a fix is not lost for want of a title. Its
// error is a fault in the settings, which a person must hear of.
func (d Describer) Describe(ctx context.Context, task job.Task, fix job.Fix) (job.Words, error) {
	var words job.Words
	question, err := llm.NewQuestion(d.Prompts, "summary", wordsInput{
		task.Error.Text(), fix.Ending.Account, string(fix.Change.Patch),
	})
	if err == nil {
		err = d.Model.Ask(ctx, question, &words)
	}
	if err == nil && strings.TrimSpace(words.Title) != "" {
		return words, nil
	}
	if err != nil {
		progress.Recordf(ctx, progress.Warning, "the description is a plain template, because %v", err)
	}
	if job.KindOf(err) != job.Misconfigured {
		err = nil
	}
	return PlainWords(task, fix.Change.Paths()), err
}

const noDescription = "No description could be written."

// PlainWords describe a change to paths with no model. They leave out the
// error's own text, which belongs in the issue.
func PlainWords(task job.Task, paths []string) job.Words {
	words := job.Words{
		Title:     "Stop the error " + task.Name,
		RootCause: noDescription,
		Change:    "See the diff.",
	}
	if len(paths) > 0 {
		words.Change = fmt.Sprintf("It changes `%s`.", strings.Join(paths, "`, `"))
	}
	return words
}
