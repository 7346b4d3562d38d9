package forge_test

import (
	"testing"

	"autofixd/internal/forge"
	"autofixd/internal/testenv/expect"
)

func TestOnlyCourtesiesAskNothing(t *testing.T) {
	for text, want := range map[string]bool{
		"": true, "LGTM": true, "Looks good to me, thanks @autofix-bot! 🎉": true, ":+1: nice catch.": true, "+1": true,
		"LGTM, thanks for fixing!": true, "Thanks for catching this": true, "Thanks for fixing half": false,
		"LGTM, but rename it": false, "Looks good?": false, "not good": false, "fix it": false, "Yes": false,
		"Thanks. 0": false, "```suggestion\n```": false, "Спасибо, но нет": false,
	} {
		expect.Equal(t, text, forge.Comment{Body: text}.AsksNothing(), want)
	}
}
