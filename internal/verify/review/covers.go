package review

import (
	"context"
	"slices"
	"strings"

	"autofixd/internal/forge/marker"
	"autofixd/internal/job"
	"autofixd/internal/llm"
	"autofixd/internal/run/progress"
)

// Covers returns those of the task's grouped errors that the change fixes too. Without
// an answer that is none, which costs only a look at them on a later night.
func (r Reviewer) Covers(ctx context.Context, task job.Task, change job.Change) (covered []marker.Key) {
	var reply struct {
		Reason  string   `json:"reason"`
		Covered []string `json:"covered"`
	}
	question, err := llm.NewQuestion(r.Prompts, "covers", r.input(task, change))
	if err == nil {
		// An override of the review's input may not show them.
		var grouped string
		if grouped, err = r.Prompts.Render("grouped", task.Grouped); !strings.Contains(question.Input, grouped) {
			question.Input += "\n\n" + grouped
		}
	}
	if err == nil {
		err = r.Model.Ask(ctx, question, &reply)
	}
	if err != nil {
		progress.Recordf(ctx, progress.Warning, "The grouped errors stay open, since they could not be reviewed: %v", err)
		return nil
	}
	for _, other := range task.Grouped {
		if slices.ContainsFunc(reply.Covered, func(id string) bool {
			return strings.EqualFold(strings.TrimSpace(id), other.ShortID)
		}) {
			covered = append(covered, other.Key)
		}
	}
	progress.Recordf(ctx, progress.Info, "the review finds that it also fixes %d of the %d grouped errors: %s",
		len(covered), len(task.Grouped), reply.Reason)
	return covered
}
