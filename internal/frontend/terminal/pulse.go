package terminal

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"autofixd/internal/run/progress"
	"autofixd/internal/text/clip"
	"autofixd/internal/text/escape"
)

const (
	firstRedraw, nextRedraw   = 3 * time.Second, time.Second
	firstLogLine, nextLogLine = 10 * time.Second, 30 * time.Second

	eraseLine = "\r\x1b[K"
	// A line that wrapped could not be erased.
	noWrap, wrap = "\x1b[?7l", "\x1b[?7h"
)

// Pulse shows that a slow activity is alive: its time, and its last line of output.
// Whatever else goes to the same screen must be written through Around.
type Pulse struct {
	Out io.Writer
	// Redraw keeps to one line, and is for a terminal. A log gets a line now and then.
	Redraw bool
	// Hide takes the secrets out of a text.
	Hide func(string) string

	mu sync.Mutex
	// running has the oldest first. That one is shown, since the others are mostly its parts.
	running []*progress.Activity
	drawn   bool
	// asking means that a question waits on the current line.
	asking bool
}

// Watch is a progress.Watcher.
func (p *Pulse) Watch(activity *progress.Activity) (end func()) {
	first, next := firstLogLine, nextLogLine
	if p.Redraw {
		first, next = firstRedraw, nextRedraw
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	// Work that starts from rest follows the answer, whose Enter only the terminal has seen.
	p.asking = p.asking && len(p.running) > 0
	p.running = append(p.running, activity)
	began := time.Now()
	var timer *time.Timer
	timer = time.AfterFunc(first, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		place := slices.Index(p.running, activity)
		if place == 0 && !p.asking {
			p.draw(activity, time.Since(began))
		}
		if place >= 0 {
			timer.Reset(next)
		}
	})
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		timer.Stop()
		if slices.Index(p.running, activity) == 0 {
			p.erase()
		}
		p.running = slices.DeleteFunc(p.running, func(other *progress.Activity) bool { return other == activity })
	}
}

func (p *Pulse) draw(activity *progress.Activity, took time.Duration) {
	const longestName = 40
	text := fmt.Sprintf("… %s  %s", took.Round(time.Second), clip.Line(p.Hide(activity.What), longestName))
	if output := p.Hide(activity.Output()); output != "" {
		text += " | " + clip.Line(output[strings.LastIndexAny(output, "\r\n")+1:], lineWidth)
	}
	text = indent + escape.Terminal(text)
	p.drawn = p.Redraw
	if p.Redraw {
		text = eraseLine + noWrap + text + wrap
	} else {
		text += "\n"
	}
	_, _ = io.WriteString(p.Out, text)
}

func (p *Pulse) erase() {
	if p.drawn {
		_, _ = io.WriteString(p.Out, eraseLine)
		p.drawn = false
	}
}

// Around returns a writer to out that takes the pulse's line away first.
func (p *Pulse) Around(out io.Writer) io.Writer { return around{p, out} }

type around struct {
	pulse *Pulse
	out   io.Writer
}

func (a around) Write(text []byte) (int, error) {
	a.pulse.mu.Lock()
	defer a.pulse.mu.Unlock()
	a.pulse.erase()
	a.pulse.asking = !bytes.HasSuffix(text, []byte("\n"))
	return a.out.Write(text)
}
