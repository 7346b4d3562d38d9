package summarize_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"autofixd/internal/forge/marker"
	"autofixd/internal/job"
	"autofixd/internal/summarize"
)

// nameEveryText sets each string in value to the path of its field, and so also
// covers fields that are added later.
func nameEveryText(value reflect.Value, path string) {
	switch value.Kind() {
	case reflect.String:
		value.SetString("«" + path + "»")
	case reflect.Pointer:
		value.Set(reflect.New(value.Type().Elem()))
		nameEveryText(value.Elem(), path)
	case reflect.Slice:
		value.Set(reflect.MakeSlice(value.Type(), 1, 1))
		nameEveryText(value.Index(0), path)
	case reflect.Struct:
		for field, inner := range value.Fields() {
			if field.IsExported() {
				nameEveryText(inner, path+"."+field.Name)
			}
		}
	}
}

func TestAPublicRepositoryGetsOnlyAnEventsTypeAndFrames(t *testing.T) {
	writer, published := summarize.Writer{Public: true}, ""
	for _, reported := range []bool{false, true} {
		for _, outcome := range []job.Outcome{job.Ready, job.Draft, job.IssueOnly} {
			c := &job.Case{}
			nameEveryText(reflect.ValueOf(c).Elem(), "")
			if c.Verdict.Outcome = outcome; !reported {
				c.Task.Error.Reported = ""
			}
			issue, request := writer.Issue(c), writer.MergeRequest(c, 3)
			published += issue.Title + issue.Body + request.Title + request.Body + writer.CommitMessage(c)
		}
	}
	var fields []string
	for _, text := range strings.Split(published, "«")[1:] {
		field, _, _ := strings.Cut(text, "»")
		fields = append(fields, strings.NewReplacer(".Task.Error.", "", ".Others.", "", ".Verdict.", "").Replace(field))
	}
	slices.Sort(fields)
	want := strings.Fields(`.Commit .ID .Project .StagingURL .Task.Name .Task.Sites.Path Evidence.Checks.After Evidence.Checks.Before
		Evidence.Checks.Command Evidence.Checks.Name Evidence.NewTests.After Evidence.NewTests.Before Evidence.Refusal Key Latest.Exceptions.Frames.Filename
		Latest.Exceptions.Frames.Function Latest.Exceptions.Type Latest.Thread.Frames.Filename Latest.Thread.Frames.Function Permalink Reasons.Code ShortID`)
	// The base's hash is cut to twelve bytes.
	fields = slices.DeleteFunc(slices.Compact(fields), func(field string) bool { return strings.Contains(field, "No model wrote") })
	if !slices.Equal(fields, want) {
		t.Errorf("published: %q", fields)
	}
}

func TestPublicPostsReadAsTheyShould(t *testing.T) {
	writer, c := summarize.Writer{Public: true}, draft()
	// Its cause goes by its wording, which the public case lacks.
	c.Task.Error.Latest.Exceptions[0].Type = "*errors.errorString"
	c.Task.Error.Latest.Exceptions[0].Frames[0].AbsPath = "https://shop.test/orders?coupon=SPRING"
	issue, request := writer.Issue(c), writer.MergeRequest(c, 3)
	golden(t, "public.md", strings.Join([]string{issue.Title, issue.Body, "---", request.Title, request.Body}, "\n\n"))
	if cause := c.Task.Cause(); !marker.Carries(issue.Body, cause) || !marker.Carries(request.Body, cause) {
		t.Errorf("the marker %s is missing", cause)
	}
}
