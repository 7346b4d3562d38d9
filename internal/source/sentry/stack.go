package sentry

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"autofixd/internal/source/crash"
)

type exception struct {
	Type, Value text
	APIThread   text `json:"threadId"`
	RawThread   text `json:"thread_id"`
	Stacktrace  stacktrace
	Mechanism   mechanism
}

// mechanism places an exception in a tree.
type mechanism struct {
	Type, Source text
	ID           text `json:"exception_id"`
	ParentID     text `json:"parent_id"`
	IsGroup      bool `json:"is_exception_group"`
}

// placeIn returns the index of an exception's parent among those after it, and whether it is one
// of a group. An SDK names a member's source as an index, like errors[1], and a cause's as a field.
func placeIn(all []*exception, at int) (parent int, member bool) {
	own := all[at].Mechanism
	for parent = at + 1; own.ParentID != "" && parent < len(all); parent++ {
		if holder := all[parent].Mechanism; holder.ID == own.ParentID {
			indexed := strings.Contains(string(own.Source), "[")
			return parent, indexed || own.Type == "suppressed" || holder.IsGroup && own.Source == ""
		}
	}
	return 0, false
}

type thread struct {
	ID, Name         text
	Crashed, Current bool
	Stacktrace       stacktrace
}

type stacktrace struct{ Frames values[frame] }

// frame reads both shapes; lineNo and lineno are one name to encoding/json.
type frame struct {
	Filename, Module, Function text
	LineNo, ColNo              number
	Vars                       pairs

	APIAbsPath text `json:"absPath"`
	APIInApp   bool `json:"inApp"`
	Context    [][2]text

	RawAbsPath  text   `json:"abs_path"`
	RawInApp    bool   `json:"in_app"`
	PreContext  []text `json:"pre_context"`
	ContextLine *text  `json:"context_line"`
	PostContext []text `json:"post_context"`
}

func (e *event) addStacks(occurrence *crash.Occurrence) {
	room := budget(maxFrameDetail)
	first, last, omitted := ends(e.Exception, maxExceptions)
	if omitted > 0 {
		first = append(slices.Clip(first), &exception{Value: text(leftOut(omitted, "exceptions"))})
	}
	kept := slices.Concat(first, last)
	for i, link := range kept {
		converted := crash.Exception{Type: name(link.Type), Value: prose(link.Value), Frames: link.Stacktrace.frames(&room)}
		converted.Parent, converted.Member = placeIn(kept, i)
		occurrence.Exceptions = append(occurrence.Exceptions, converted)
	}
	if len(occurrence.Stacks()) > 0 {
		return
	}
	if chosen := e.failingThread(); len(chosen.Stacktrace.Frames) > 0 {
		occurrence.Thread = &crash.Thread{
			Name: name(cmp.Or(chosen.Name, chosen.ID)), Frames: chosen.Stacktrace.frames(&room),
		}
	}
}

// failingThread is the thread that an exception names, else the crashed one,
// else the current one, else the only one, else the event's bare stack.
func (e *event) failingThread() *thread {
	named := map[text]bool{}
	for _, link := range e.Exception {
		named[cmp.Or(link.APIThread, link.RawThread)] = true
	}
	for _, fits := range []func(*thread) bool{
		func(t *thread) bool { return t.ID != "" && named[t.ID] },
		func(t *thread) bool { return t.Crashed },
		func(t *thread) bool { return t.Current },
		func(*thread) bool { return len(e.Threads) == 1 },
	} {
		for _, candidate := range e.Threads {
			if len(candidate.Stacktrace.Frames) > 0 && fits(candidate) {
				return candidate
			}
		}
	}
	return &thread{Stacktrace: e.Stacktrace}
}

// frames spends room from the failing frame outwards.
func (s stacktrace) frames(room *budget) []crash.Frame {
	outer, inner, omitted := ends(s.Frames, maxFrames)
	var frames []crash.Frame
	for i, one := range slices.Backward(slices.Concat(outer, inner)) {
		frames = append(frames, one.convert(room))
		if i == len(outer) && omitted > 0 {
			frames = append(frames, crash.Frame{Function: leftOut(omitted, "frames")})
		}
	}
	slices.Reverse(frames)
	return frames
}

func leftOut(count int, what string) string {
	return fmt.Sprintf("[... %d %s left out ...]", count, what)
}

func (f *frame) convert(room *budget) crash.Frame {
	converted := crash.Frame{
		Filename: name(f.Filename), AbsPath: name(cmp.Or(f.APIAbsPath, f.RawAbsPath)),
		Module: name(f.Module), Function: name(f.Function),
		Line: int(f.LineNo), Column: int(f.ColNo), InApp: f.APIInApp || f.RawInApp,
	}
	if *room <= 0 {
		return converted
	}
	for _, line := range f.source() {
		near := line.Number > 0 && max(line.Number-converted.Line, converted.Line-line.Number) <= crash.SourceRadius
		if near && len(converted.Source) <= 2*crash.SourceRadius {
			line.Text = sourceText(line.Text)
			converted.Source = append(converted.Source, line)
			room.spend(line.Text)
		}
	}
	converted.Vars = boundedPairs(f.Vars, maxPairs)
	for _, variable := range converted.Vars {
		room.spend(variable.Name + variable.Value)
	}
	return converted
}

func (f *frame) source() []crash.SourceLine {
	var lines []crash.SourceLine
	for _, line := range f.Context {
		number, _ := strconv.Atoi(string(line[0]))
		lines = append(lines, crash.SourceLine{Number: number, Text: string(line[1])})
	}
	if f.ContextLine != nil && f.LineNo > 0 {
		for i, line := range slices.Concat(f.PreContext, []text{*f.ContextLine}, f.PostContext) {
			lines = append(lines, crash.SourceLine{Number: int(f.LineNo) - len(f.PreContext) + i, Text: string(line)})
		}
	}
	return lines
}
