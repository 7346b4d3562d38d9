package fixer_test

import (
	"context"
	"strings"
	"testing"

	"autofixd/internal/job"
	"autofixd/internal/run/progress"
	"autofixd/internal/standin/model"
)

func TestOnlyUnlistedCommandsAreAskedAbout(t *testing.T) {
	b := scripted(t, model.Shell("cat f", "echo tested", "git push", "npm install x", "echo yes >f", "rm f", "cat f | wc", "cat ../f"))
	b.settings.AskFirst, b.settings.Commands.Test = true, "echo tested"
	b.write("f", "text")
	var asked []string
	b.ctx = progress.WithAsker(b.ctx, func(_ context.Context, command string) progress.Decision {
		asked = append(asked, command)
		return []progress.Decision{progress.Approved, progress.Denied, progress.Unattended, progress.Stopped}[len(asked)-1]
	})
	b.fix()
	wantTexts(t, asked, "echo yes >f", "rm f", "cat f | wc", "cat ../f")
	wantTexts(t, b.ran[0].Args, "cat", "f")
	b.wantFile("f", "yes\n")
	for i, want := range []string{"text", "tested", "Refused", "Refused", "",
		`"rm" is not on the list, and a person denied it`, "shell syntax, and nobody is there to ask", "inside the repository, and the run was stopped"} {
		wantPhrases(t, b.lastRequest().Outputs[i].Text(), want)
	}
	if len(b.ran) != 3 {
		t.Errorf("ran %+v", b.ran)
	}
}

func TestThePromptGivesTheRuleOnlyWhereItHolds(t *testing.T) {
	for _, askFirst := range []bool{false, true} {
		b := scripted(t)
		b.settings.AskFirst, b.settings.Commands = askFirst, job.Commands{Dir: "web", Test: "npm test"}
		b.fix()
		system := b.texts(progress.Prompt)[0]
		wantPhrases(t, system, "$TMPDIR")
		if strings.Contains(system, "approval") != askFirst || strings.Contains(system, "`cd web && npm test`") != askFirst {
			t.Errorf("with AskFirst %t the prompt is:\n%s", askFirst, system)
		}
	}
}
