package summarize

import (
	"autofixd/internal/job"
	"autofixd/internal/text/phrase"
	"autofixd/internal/text/redact"
)

// hold is something that kept a night from its work. quoted is not autofixd's own text.
type hold struct{ words, quoted string }

func holds(project job.ProjectReport) (all []hold) {
	whose := project.Name + ": "
	if project.Failure != nil {
		all = append(all, hold{project.Name + " failed: ", project.Failure.Error()})
	}
	for _, missing := range project.Missing {
		all = append(all, hold{whose, missing.String()})
	}
	if project.Warning != "" {
		all = append(all, hold{words: whose + project.Warning})
	}
	if project.Held != nil {
		all = append(all, hold{words: whose + project.Held.Text})
	}
	if project.GivenUp > 0 {
		all = append(all, hold{words: whose + phrase.Count(project.GivenUp, "error") + " given up on after repeated failures."})
	}
	for _, note := range project.Staging.Notes {
		all = append(all, hold{whose, note})
	}
	return all
}

// Holds says what held a project's night up, for a reader who has no summary around it.
func Holds(project job.ProjectReport, scrubber *redact.Scrubber) (sentences []string) {
	all := holds(project)
	for _, result := range project.Results {
		if result.Failure != nil {
			all = append(all, hold{result.Task.Name + ": ", result.Failure.Error()})
		}
	}
	for _, revised := range project.Revised {
		if revised.Failure != nil {
			all = append(all, hold{"The revision of " + revised.Name + ": ", revised.Failure.Error()})
		}
	}
	if project.Unwatched != nil {
		all = append(all, hold{unwatched, project.Unwatched.Error()})
	}
	for _, one := range all {
		sentences = append(sentences, one.words+scrubber.Middle(one.quoted, diagnosisWidth))
	}
	return sentences
}
