package doctor

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"autofixd/internal/config"
	"autofixd/internal/job"
	"autofixd/internal/night/background"
	"autofixd/internal/night/intake"
	"autofixd/internal/source"
	"autofixd/internal/source/frames"
	"autofixd/internal/source/sentry"
	"autofixd/internal/text/phrase"
)

const (
	// daysRead is more than a night reads, so that a quiet project has an event to try.
	daysRead = 14
	// eventsTried bounds the search for an event that has a stack.
	eventsTried = 5
)

// Sentry lists the project's errors as a night does, and returns them.
func (s Sheet) Sentry(
	ctx context.Context, client intake.Tracker, from config.Sentry, now time.Time,
) (errors []job.TrackedError, ok bool) {
	listing, err := client.Errors(ctx, job.Window{Start: now.AddDate(0, 0, -daysRead), End: now})
	if s.Failed("sentry", err) {
		return nil, false
	}
	where := ""
	if from.Environment != "" {
		where = " in " + from.Environment
	}
	text := fmt.Sprintf("%s has %s%s from the last %d days", path.Join(from.Org, from.Project),
		phrase.Count(len(listing.Errors), "unresolved error"), where, daysRead)
	if len(listing.Errors) == 0 {
		s.Warn("sentry", text, "If Sentry shows some, check sentry.project, sentry.environment and sentry.query.")
	} else {
		s.OK("sentry", text)
	}
	if scoped, ok := client.(*sentry.Client); ok {
		s.scopes(scoped.Scopes(ctx), from)
	}
	return listing.Errors, true
}

func (s Sheet) scopes(scopes []string, from config.Sentry) {
	needless := slices.DeleteFunc(slices.Clone(scopes), func(scope string) bool {
		return strings.HasSuffix(scope, ":read") || scope == "event:write"
	})
	needed := "org:read and event:read"
	if from.Kind == config.TrackerGlitchTip {
		needed = "org:read, project:read and event:read"
	}
	switch {
	case from.Note && len(scopes) > 0 && !slices.Contains(scopes, "event:write") &&
		!slices.Contains(scopes, "event:admin"):
		s.Failed("sentry", &job.Problem{Kind: job.Refused,
			Cause:  from.TokenEnv + " lacks the scope event:write, which sentry.note needs",
			Remedy: "Make a token that has it too, or remove sentry.note."})
	case len(needless) > 0:
		s.Warn("sentry", fmt.Sprintf("%s can do more than autofixd needs: %s", from.TokenEnv, list(needless)),
			"Make a token with only "+needed+", and event:write if autofixd is to leave notes.")
	case len(scopes) > 0:
		s.OK("sentry", fmt.Sprintf("%s has the scopes %s", from.TokenEnv, list(scopes)))
	}
}

// Surroundings tries the optional routes on the first error, and names each that gives nothing.
func (s Sheet) Surroundings(ctx context.Context, tracker background.Tracker, errors []job.TrackedError) {
	if len(errors) == 0 {
		return
	}
	ctx, cancel := source.WithPatience(ctx)
	defer cancel()
	_, gaps := tracker.Surroundings(ctx, errors[0].ID, "")
	for _, gap := range gaps {
		s.Warn("background", gap.String(), "Nothing else depends on it. An old server, or a plan without tracing, lacks it.")
	}
	if len(gaps) == 0 {
		s.OK("background", "the fixer can be told of other events around "+errors[0].ShortID)
	}
}

// Frames maps the latest event that has a stack to the repository's files.
func (s Sheet) Frames(ctx context.Context, client intake.Tracker, errors []job.TrackedError, mapper *frames.Mapper) {
	errors = slices.SortedFunc(slices.Values(errors), func(a, b job.TrackedError) int {
		return b.LastSeen.Compare(a.LastSeen)
	})
	for _, latest := range errors[:min(len(errors), eventsTried)] {
		event, err := client.Latest(ctx, latest.ID)
		if s.Failed("frames", err) {
			return
		}
		if event == nil || len(event.Stacks()) == 0 {
			continue
		}
		sites := mapper.Sites(event)
		if frame, minified := mapper.Minified(event); minified && (len(sites) == 0 || sites[0].Guess) {
			place := list([]string{fmt.Sprintf("%s:%d:%d", frame.Path(), frame.Line, frame.Column)})
			s.Warn("frames", "the latest event of "+latest.ShortID+" comes minified, which hides its source: "+place,
				"Upload source maps to Sentry with each release, or start Node with --enable-source-maps. "+
					"Or have build make the files that you deploy, with their maps: those fit until the code changes.")
			return
		}
		if len(sites) > 0 {
			s.OK("frames", fmt.Sprintf("the latest event of %s maps to %s", latest.ShortID, list(placesOf(sites))))
			return
		}
		var paths []string
		for _, frame := range slices.Backward(event.Stacks()[0]) {
			paths = append(paths, frame.Path())
		}
		s.Warn("frames", fmt.Sprintf("no frame of the latest event of %s maps to a file of the repository: %s",
			latest.ShortID, list(slices.Compact(paths))),
			"Check that repo is this project's code. Set path_map from those paths to its folders, "+
				"or upload source maps if they name bundles.")
		return
	}
	s.Warn("frames", "no recent event has a stack trace to try",
		"Have the SDK capture exceptions, not only messages; then run doctor again.")
}

func placesOf(sites []job.Site) []string {
	var places []string
	for _, site := range sites {
		site.Function = ""
		places = append(places, site.String())
	}
	return places
}
