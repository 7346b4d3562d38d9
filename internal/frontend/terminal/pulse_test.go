package terminal

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"autofixd/internal/run/progress"
	"autofixd/internal/testenv/expect"
)

// watch returns what a pulse has shown once act has ended.
func watch(t *testing.T, redraw bool, act func(*Pulse)) string {
	var screen strings.Builder
	synctest.Test(t, func(*testing.T) {
		act(&Pulse{Out: &screen, Redraw: redraw, Hide: strings.NewReplacer("top-secret", "[hidden]").Replace})
		time.Sleep(time.Hour)
	})
	return strings.NewReplacer(eraseLine, "<erase>", noWrap, "", wrap, "", indent, "").Replace(screen.String())
}

func TestALogGetsASafeLineNowAndThen(t *testing.T) {
	got := watch(t, false, func(pulse *Pulse) {
		pulse.Watch(&progress.Activity{What: "quick"})()
		tests := &progress.Activity{What: "make &&\nmake test"}
		defer pulse.Watch(tests)()
		defer pulse.Watch(&progress.Activity{What: "a part of it"})()
		output := tests.Stream()
		fmt.Fprint(output, "first\n10%\rkey top-secret\n\nhalf of top-sec")
		time.Sleep(11 * time.Second)
		fmt.Fprint(output, "ret"+strings.Repeat("x", 8<<10-4)+"\n")
		time.Sleep(30 * time.Second)
		fmt.Fprint(output, "\x1b[2Jlast\n")
		time.Sleep(30 * time.Second)
	})
	expect.Text(t, got, "… 10s  make && make test | key [hidden]\n",
		"… 40s  make && make test | key [hidden]\n… 1m10s ", "last\n")
	expect.NoText(t, got, "\x1b", "quick", "part")
	expect.Equal(t, "lines", strings.Count(got, "\n"), 3)
}

func TestATerminalsLineGivesWayToOutputAndQuestions(t *testing.T) {
	got := watch(t, true, func(pulse *Pulse) {
		out := pulse.Around(pulse.Out)
		end := pulse.Watch(&progress.Activity{What: "agent"})
		time.Sleep(4500 * time.Millisecond)
		fmt.Fprint(out, "Run it? ")
		time.Sleep(time.Minute)
		end()
		end = pulse.Watch(&progress.Activity{What: "setup"})
		time.Sleep(3500 * time.Millisecond)
		end()
	})
	expect.Equal(t, "the screen", got, "<erase>… 3s  agent<erase>… 4s  agent<erase>Run it? <erase>… 3s  setup<erase>")
}
