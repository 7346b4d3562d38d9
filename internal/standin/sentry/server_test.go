package sentry

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

const base = "/api/0/organizations/acme/"

var now = time.Date(2026, 8, 2, 0, 0, 0, 0, time.UTC)

func sample() *Server {
	server := New("acme", "token")
	server.SetClock(func() time.Time { return now })
	server.Add("shop", Issue{Title: "Fresh failure", Events: 2, Event: []byte(`{"level":"fatal","tags":{"plan":"gold"}}`)})
	server.Add("shop", Issue{Title: "Stale", Events: 9, Environment: "staging", LastSeen: now.Add(-3 * day)})
	server.Resolve(server.Add("blog", Issue{Title: "Done"}).ID)
	return server
}

func get(server *Server, target, authorization string) *httptest.ResponseRecorder {
	request, response := httptest.NewRequest(http.MethodGet, target, nil), httptest.NewRecorder()
	request.Header.Set("Authorization", authorization)
	server.ServeHTTP(response, request)
	return response
}

func TestRefusals(t *testing.T) {
	server := sample()
	for target, want := range map[string]int{
		"issues/1001/": 200, "shortids/shop-2/": 200, "issues/1001/events/latest/": 200,
		"issues": 404, "issues/1/": 404, "shortids/SHOP-3/": 404, "issues/1002/events/latest/": 404,
		"issues/1001/events/latest/?environment=staging": 404, "issues/?environment=qa": 404,
		"issues/?project=7": 403, "issues/?project=shop": 400, "issues/?limit=101": 400, "issues/?cursor=x": 400,
		"issues/?sort=count": 400, "issues/?statsPeriod=1y": 400, "issues/?start=2026-08-01T00:00:00Z": 400,
		"issues/?start=2026-08-01T00:00:00Z&end=2026-08-01T00:00:00Z": 400,
		"issues/?query=a+OR+b": 400, "issues/?query=is:broken": 400, "issues/?query=level:[a": 400,
	} {
		if got := get(server, base+target, "Bearer token"); got.Code != want {
			t.Errorf("%s: %d %s, want %d", target, got.Code, got.Body, want)
		}
	}
	for _, authorization := range []string{"", "token", "Bearer other"} {
		if got := get(server, base, authorization).Code; got != 401 {
			t.Errorf("%q: %d", authorization, got)
		}
	}
	if got := get(New("acme", "sntrys_x"), base+"issues/", "Bearer sntrys_x").Code; got != 403 {
		t.Errorf("an organisation token got %d", got)
	}
}

func TestListing(t *testing.T) {
	server := sample()
	for parameters, want := range map[string]string{
		"": "SHOP-1 SHOP-2", "query=": "SHOP-1 BLOG-1 SHOP-2", "query=&project=42": "BLOG-1", "sort=freq": "SHOP-2 SHOP-1",
		"statsPeriod=24h": "SHOP-1", "start=2026-07-01T00:00:00Z&end=2026-08-01T00:00:00Z": "SHOP-2", "environment=staging": "SHOP-2",
		"query=is:unresolved+!plan:gold": "SHOP-2", "query=level:[fatal,+warning]": "SHOP-1", `query="fresh+fail"`: "SHOP-1",
		"query=has:plan+issue.category:error": "SHOP-1", "limit=1&cursor=0:1:0": "SHOP-2",
	} {
		var page []struct{ ShortID string }
		err := json.Unmarshal(get(server, base+"issues/?"+parameters, "Bearer token").Body.Bytes(), &page)
		var got []string
		for _, issue := range page {
			got = append(got, issue.ShortID)
		}
		if err != nil || strings.Join(got, " ") != want {
			t.Errorf("%s: got %v, %v, want %s", parameters, got, err, want)
		}
	}
}

func TestLastPageHasNextLink(t *testing.T) {
	link := get(sample(), base+"issues/", "Bearer token").Header().Get("Link")
	if !strings.HasSuffix(link, `rel="next"; results="false"; cursor="0:100:0"`) {
		t.Errorf("got %s", link)
	}
}

func TestIssueHappensAgain(t *testing.T) {
	server := sample()
	server.SetClock(func() time.Time { return now.Add(day) })
	again := server.Add("blog", Issue{ID: "1003"})
	if again.ShortID != "BLOG-1" || !again.FirstSeen.Before(now) || !again.LastSeen.After(now) {
		t.Errorf("got %+v", again)
	}
	if body := get(server, base+"issues/?statsPeriod=1h", "Bearer token").Body.String(); strings.Count(body, "BLOG-1") != 1 {
		t.Errorf("the list is %s", body)
	}
}
