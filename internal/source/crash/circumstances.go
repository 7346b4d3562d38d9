package crash

import (
	"fmt"
	"strings"
)

const (
	framesWithState   = 3
	latestBreadcrumbs = 20
)

// Circumstances is plain text on what surrounded the failure: the state of its
// top frames, the request, the tags and what happened just before.
func (o *Occurrence) Circumstances() string {
	var text strings.Builder
	for _, frame := range o.TopFrames(framesWithState) {
		if frame.Code() == "" && len(frame.Vars) == 0 {
			continue
		}
		fmt.Fprintf(&text, "At %s: %s\n", frame, frame.Code())
		writePairs(&text, frame.Vars)
	}
	if request := o.Request; request != nil {
		fmt.Fprintln(&text, "Request:", strings.TrimSuffix(request.Method+" "+request.URL+"?"+request.Query, "?"))
		writePairs(&text, request.Headers)
		if request.Body != "" {
			fmt.Fprintln(&text, "Body:", request.Body)
		}
	}
	if len(o.Tags) > 0 {
		fmt.Fprintln(&text, "Tags:")
		writePairs(&text, o.Tags)
	}
	if len(o.Breadcrumbs) > 0 {
		fmt.Fprintln(&text, "Just before, oldest first:")
	}
	for _, crumb := range o.Breadcrumbs[max(len(o.Breadcrumbs)-latestBreadcrumbs, 0):] {
		fmt.Fprintf(&text, "  [%s] %s", crumb.Category, crumb.Message)
		for _, pair := range crumb.Data {
			fmt.Fprintf(&text, " %s=%s", pair.Name, pair.Value)
		}
		fmt.Fprintln(&text)
	}
	return text.String()
}

func writePairs(text *strings.Builder, pairs []Pair) {
	for _, pair := range pairs {
		fmt.Fprintf(text, "  %s = %s\n", pair.Name, pair.Value)
	}
}
