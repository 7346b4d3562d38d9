package demo

import (
	"maps"
	"net/http"
	"slices"
	"strings"

	"autofixd/internal/demo/shop"
	"autofixd/internal/job"
	"autofixd/internal/standin/model"
)

// script answers for the shop's bugs, given by short id. It replays prepared
// edits and words; it has no say in how the checks come out.
func script(bugs map[string]shop.Bug) model.Script {
	return func(request model.Request) model.Reply {
		for _, shortID := range slices.Sorted(maps.Keys(bugs)) {
			bug := bugs[shortID]
			if strings.Contains(request.Task, bug.Symptom) || strings.Contains(request.Task, bug.Description) {
				return answer(request, shortID, bug)
			}
		}
		if request.SchemaName == "" {
			return model.Say("I am a script, and know only the three descriptions that the page offers. " +
				"Set XAI_API_KEY to have Grok work on others.")
		}
		return model.HTTPError(http.StatusBadRequest,
			`{"error":"the demo's script knows only the sample shop's errors"}`)
	}
}

func answer(request model.Request, shortID string, bug shop.Bug) model.Reply {
	switch request.SchemaName {
	case "triage":
		return model.Triage{
			Chosen: shortID, NotFixable: bug.NotFixableReason, Title: bug.IssueTitle, Body: bug.IssueBody,
		}.Reply()
	case "review":
		return model.Review("fixes_cause", bug.RootCause)
	case "summary":
		return model.Summary(job.Words{Title: bug.Title, RootCause: bug.RootCause, Change: bug.Change})
	}
	return fix(request, bug)
}

func fix(request model.Request, bug shop.Bug) model.Reply {
	switch {
	case bug.NotFixableReason != "":
		return model.Say(bug.NotFixableReason)
	case request.Round > 1:
		return model.Say(bug.Change + " I have left the old test as it is.")
	case request.Step == 1:
		return model.Shell("cat "+bug.Edit.Path).And(model.WriteFile(bug.Test.Path, bug.Test.Content),
			model.Shell("go test ./...")).Thinking(bug.RootCause)
	case request.Step == 2:
		return model.EditFile(bug.Edit.Path, bug.Edit.Old,
			bug.Edit.New).And(model.Shell("go vet ./... && go test ./..."))
	}
	return model.Say(bug.RootCause + " " + bug.Change)
}
