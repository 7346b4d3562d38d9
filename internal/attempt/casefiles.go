package attempt

import (
	"fmt"
	"slices"
	"strings"

	"autofixd/internal/job"
)

// caseFiles hold all that is known of a task's error. The first prompt has only what most likely matters.
func (b Briefing) caseFiles(task job.Task) (files []job.CaseFile, err error) {
	latest, around := task.Error.Latest, task.Background
	if latest == nil {
		return nil, nil
	}
	var grouped []string
	for _, other := range task.Grouped {
		text := other.Title
		if other.Latest != nil {
			text = other.Latest.Whole()
		}
		grouped = append(grouped, other.ShortID+"\n"+text)
	}
	files = slices.DeleteFunc([]job.CaseFile{
		{Name: "event.txt", About: "the whole event", Text: latest.Whole()},
		{Name: "other-events.txt", About: "how its other events differ", Text: around.Spread(latest)},
		{Name: "grouped.txt", About: "the events of the grouped errors", Text: strings.Join(grouped, "\n\n")},
		{Name: "trace.txt", About: "spans and logs before it", Text: around.Trace()},
		{Name: "feedback.txt", About: "what users wrote", Text: strings.Join(around.Feedback, "\n\n")},
		{Name: "commits.txt", About: "what changed in its files", Text: commits(around)},
	}, func(file job.CaseFile) bool { return strings.TrimSpace(file.Text) == "" })
	for i := range files {
		if files[i].Text, err = b.Prompts.Render("case-file", files[i]); err != nil {
			return nil, err
		}
	}
	return files, nil
}

func commits(found job.Background) string {
	var text strings.Builder
	list := func(heading string, commits []job.PastCommit) {
		if len(commits) > 0 {
			text.WriteString(heading + "\n")
		}
		for _, commit := range commits {
			fmt.Fprintf(&text, "  %.12s %s %s (%s)\n", commit.Hash, commit.Time.Format("2006-01-02"), commit.Subject,
				strings.Join(commit.Paths, ", "))
		}
	}
	list("These last wrote the failing lines:", found.LastChanges)
	list("These came with the first release that sent the error:", found.InRelease)
	return text.String()
}
