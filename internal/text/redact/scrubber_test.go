package redact_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/url"
	"reflect"
	"strings"
	"testing"

	"autofixd/internal/job"
	"autofixd/internal/source/crash"
	"autofixd/internal/text/redact"
)

func TestScrubberKnowsEachForm(t *testing.T) {
	const value = "s3cr+t/to=ken?>>~ 99"
	scrubber := redact.NewScrubber(redact.NewSecret("TOKEN", value))
	forms := []string{value, url.QueryEscape(value), url.PathEscape(value), url.UserPassword("oauth2", value).String()}
	for _, user := range []string{"", "a:", "ab:", "oauth2:"} {
		forms = append(forms, base64.StdEncoding.EncodeToString([]byte(user+value)), base64.URLEncoding.EncodeToString([]byte(user+value+":x")))
	}
	for _, form := range forms {
		text := "sent " + form + " twice " + form
		hidden := scrubber.Hide(text)
		if !scrubber.Holds(text) || scrubber.Holds(hidden) || strings.Count(hidden, "[secret]") != 2 || strings.Contains(hidden, form[len(form)/2:][:6]) {
			t.Errorf("%q became %q", text, hidden)
		}
	}
}

func TestScrubberHide(t *testing.T) {
	scrubber := redact.NewScrubber(redact.Secret{}, redact.NewSecret("LOCAL", "none"),
		redact.NewSecret("A", "abcdefgh"), redact.NewSecret("B", "abcdefgh-longer"), redact.NewSecret("C", "longer-still"),
		redact.NewSecret("HOOK", "https://chat.example/hooks/1/"+noise(30)))
	for text, want := range map[string]string{
		"none of it":                 "none of it",
		"<abcdefgh-longer-still>":    "<[secret]>",
		"POST /hooks/1/" + noise(30): "POST /hooks/1/[secret]",
	} {
		if got := scrubber.Hide(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
	if none := (*redact.Scrubber)(nil); none.Holds("text") || none.Hide("text") != "text" {
		t.Error("a nil scrubber found something")
	}
}

func TestSecretsCannotBePrinted(t *testing.T) {
	secret := redact.NewSecret("TOKEN", "hunter2hunter2")
	holder := &struct {
		Public   redact.Secret
		private  redact.Secret
		scrubber redact.Scrubber
	}{Public: secret, private: secret}
	holder.scrubber.Learn(secret)
	data, err := json.Marshal(holder)
	printed := fmt.Sprintf("%v %+v %#v %s %q %s", holder, holder, holder, secret, secret, data)
	if err != nil || strings.Contains(printed, "hunter2") || secret.Reveal() != "hunter2hunter2" {
		t.Errorf("%v: %s", err, printed)
	}
}

func TestScrubberErrorHidesSecretsInEveryField(t *testing.T) {
	for _, secret := range []string{"hunter2hunter2", `hunter2"<&>\`} {
		with := func(text string) job.TrackedError {
			return job.TrackedError{Title: text, Events: 3, Latest: &crash.Occurrence{
				Exceptions: []crash.Exception{{Frames: []crash.Frame{{Function: text, Source: []crash.SourceLine{{Text: "key(" + text + ")"}}}}}},
			}}
		}
		failure := with(secret)
		failure.Culprit = "customer@mail.de"
		got := redact.NewScrubber(redact.NewSecret("TOKEN", secret)).Error(failure)
		want := with("[secret]")
		if want.Culprit = redact.Text(failure.Culprit); !reflect.DeepEqual(got, want) || !reflect.DeepEqual(failure.Latest, with(secret).Latest) {
			t.Errorf("got %+v with %+v", got, got.Latest)
		}
	}
}
