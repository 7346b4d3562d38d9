package progress_test

import (
	"context"
	"slices"
	"testing"

	"autofixd/internal/run/progress"
)

func TestEventsTakeTheInnermostScope(t *testing.T) {
	var events []progress.Event
	progress.Recordf(context.Background(), progress.Info, "no recorder")
	run := progress.WithRecorder(context.Background(), func(event progress.Event) { events = append(events, event) })
	project := progress.WithScope(run, "shop", "")
	task := progress.WithScope(project, "shop", "SHOP-1")
	for i, ctx := range []context.Context{run, task, project} {
		progress.Recordf(ctx, progress.Info, "n%d", i)
	}
	want := []progress.Event{
		{Kind: progress.Info, Text: "n0"},
		{Kind: progress.Info, Text: "n1", Project: "shop", Task: "SHOP-1"},
		{Kind: progress.Info, Text: "n2", Project: "shop"},
	}
	if !slices.Equal(events, want) {
		t.Errorf("got %v, want %v", events, want)
	}
}
