package doctor

import (
	"context"
	"fmt"
	"strings"

	"autofixd/internal/config"
	"autofixd/internal/forge"
	"autofixd/internal/job"
	"autofixd/internal/night/publish"
	"autofixd/internal/summarize"
	"autofixd/internal/text/phrase"
	"autofixd/internal/text/redact"
)

// Push shows how a fix would be committed, and holds that against the forge's push rules.
func (s Sheet) Push(
	ctx context.Context, where forge.Forge, manners *publish.Manners, project config.Project, base job.Base,
) {
	task := job.Task{Name: strings.ToUpper(project.Sentry.Project) + "-1", Base: base}
	plain := summarize.Writer{Scrubber: redact.NewScrubber(), SkipCI: project.SkipCI}
	writer, err := manners.Dress(ctx, plain, task, job.Fix{})
	rules := 0
	if ruled, tells := where.(forge.Ruled); tells && err == nil {
		rules, err = manners.CheckRules(ctx, ruled, writer, task)
	}
	if s.Failed("push", err) {
		return
	}
	verdict := "the forge shows no push rule for that"
	if rules > 0 {
		verdict = "that meets " + phrase.Count(rules, "push rule")
	}
	s.OK("push", fmt.Sprintf("a fix goes to a branch like %s, with a subject like %q, by %s; %s",
		manners.Prefix.Branch(task.Name, 1), writer.Subject("Handle an empty basket"), manners.Author.Email, verdict))
	if project.Template && writer.Template == "" {
		s.Warn("push", "template is true, and the repository has no default merge request template",
			"Add .gitlab/merge_request_templates/Default.md or .github/pull_request_template.md, or remove template.")
	}
}
