package demo

import (
	"reflect"
	"testing"

	"autofixd/internal/demo/shop"
	"autofixd/internal/standin/model"
	"autofixd/internal/text/redact"
)

func TestTheScriptKnowsEachBugByItsDescription(t *testing.T) {
	bugs := map[string]shop.Bug{}
	for _, bug := range shop.Bugs() {
		bugs[bug.Name] = bug
	}
	for name, bug := range bugs {
		// A description is masked on its way to the model.
		request := model.Request{Conversation: model.Conversation{Task: redact.NewScrubber().Middle(bug.Description, 6000), Round: 1, Step: 1}}
		if got, want := script(bugs)(request), fix(request, bug); !reflect.DeepEqual(got, want) {
			t.Errorf("%s gets %+v, want %+v", name, got, want)
		}
	}
}
