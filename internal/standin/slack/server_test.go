package slack

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestPostsAreCheckedAndRead(t *testing.T) {
	s := New()
	path := s.AddWebhook()
	for body, want := range map[string]string{
		`text`: "invalid_payload",
		`{}`:   "no_text",
		`{"text":"` + strings.Repeat("a", 4001) + `"}`:          "msg_too_long",
		`{"text":"*a* _b_ c.io <https://d|e> &lt; <!channel>"}`: "ok",
	} {
		recorder := httptest.NewRecorder()
		s.ServeHTTP(recorder, httptest.NewRequest(http.MethodPost, path, strings.NewReader(body)))
		if recorder.Body.String() != want {
			t.Errorf("got %s, want %s", recorder.Body, want)
		}
	}
	message := s.Messages(path)[0]
	got := fmt.Sprint(message.Read(), message.Unfurls, s.Pings())
	if got != "{a _b_ c.io e (https://d) < !channel [c.io https://d !channel] [_b_ <!channel>]} true [<!channel>]" {
		t.Errorf("got %s", got)
	}
}
