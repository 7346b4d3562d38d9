package fixer_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"autofixd/internal/run/progress"
	"autofixd/internal/standin/model"
)

func TestSkillsAreOffered(t *testing.T) {
	b := scripted(t)
	b.settings.Commands.Dir = "apps/shop"
	b.write("apps/shop/skills/test/SKILL.md", "---\nname: test\ndescription: The shop's.\n---\nBody")
	b.write("skills/test/SKILL.md", "---\nname: test\ndescription: Everyone's.\n---\n")
	b.write("skills/group/windows/SKILL.md", "\uFEFF---\r\nname: crlf\r\ndescription: >\r\n  Two\r\n  lines.\r\n---\r\n")
	b.write(".agents/skills/unnamed/SKILL.md", "---\ndescription: Linked.\n---\n")
	b.write(".claude/skills/own/SKILL.md", "---\nname: own\ndescription: Own.\nallowed-tools: [a]\n---\n")
	b.link(".claude/skills/unnamed", "../../.agents/skills/unnamed")
	b.write("skills/README.md", "Not a skill.")
	b.write("skills/bare/SKILL.md", "# No front matter")
	b.write("skills/broken/SKILL.md", "---\nname: [\n---\n")
	b.write("skills/mute/SKILL.md", "---\nname: mute\n---\n")
	b.fix()

	want := []model.Skill{
		{Name: "test", Description: "The shop's.", Path: "apps/shop/skills/test"},
		{Name: "crlf", Description: "Two lines.", Path: "skills/group/windows"},
		{Name: "unnamed", Description: "Linked.", Path: ".agents/skills/unnamed"},
		{Name: "own", Description: "Own.", Path: ".claude/skills/own"},
	}
	if got := b.lastRequest().Skills; !slices.Equal(got, want) {
		t.Errorf("offered %+v", got)
	}
	var warnings string
	for _, event := range b.events {
		if event.Kind == progress.Warning {
			warnings += event.Text
		}
	}
	wantPhrases(t, warnings, "skills/bare", "skills/broken", "skills/mute")
}

func TestNotesComeFromTheRootDownAndNeverFromOutside(t *testing.T) {
	b := scripted(t)
	b.settings.Commands.Dir = "apps/shop"
	outside := filepath.Join(t.TempDir(), "notes")
	b.must(os.WriteFile(outside, []byte("Private."), 0o644))
	b.write("CLAUDE.md", "Use tabs.")
	b.link("AGENTS.md", "CLAUDE.md")
	b.write("apps/shop/AGENTS.md", "Use cents."+strings.Repeat(" Really.", 50_000))
	b.link("apps/AGENTS.md", outside)
	b.fix()

	system := b.lastRequest().Instructions
	wantPhrases(t, system, "the project is in `apps/shop`", "You have 40 turns", "Use tabs.", "`apps/shop/AGENTS.md`", "bytes left out")
	if strings.Contains(system, "Private.") || strings.Index(system, "Use tabs.") > strings.Index(system, "Use cents.") {
		t.Errorf("got %.4000s", system)
	}
}
