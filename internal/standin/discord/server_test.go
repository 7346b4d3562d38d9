package discord

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"
)

func expect(t *testing.T, s *Server, path, body, want string) {
	t.Helper()
	request, recorder := httptest.NewRequest(http.MethodPost, path, strings.NewReader(body)), httptest.NewRecorder()
	request.Header.Set("Authorization", "Bot token")
	s.ServeHTTP(recorder, request)
	if got := fmt.Sprint(recorder.Code, " ", recorder.Body); !strings.Contains(got, want) {
		t.Errorf("%s %.60s: got %s, want %s", path, body, got, want)
	}
}

func TestLimitsAndPings(t *testing.T) {
	s := New("token", "2")
	s.AddChannel("3")
	const channel = APIPath + "/channels/3/messages"
	for body, want := range map[string]string{
		`{}`: "50035",
		`{"content":"` + strings.Repeat("😀", 1001) + `"}`:                  `"code":50035`,
		`{"embeds":[{"description":"` + strings.Repeat("a", 4097) + `"}]}`: `"code":50035`,
		`{"content":"a","nonce":"` + strings.Repeat("a", 26) + `"}`:        `"code":50035`,
		`{"content":"@everyone <@&1>"}`:                                    "200 ",
		`{"content":"@here <@2>","allowed_mentions":{"parse":[]}}`:         "200 ",
	} {
		expect(t, s, channel, body, want)
	}
	expect(t, s, s.AddWebhook(), `{"content":"@here <@3>"}`, "204 ")
	if got := fmt.Sprint(s.Pings()); got != "[@everyone <@&1> <@3>]" {
		t.Errorf("pings: %s", got)
	}
}

func TestAnInteractionIsAnsweredOnceAndInTime(t *testing.T) {
	s, now := New("token", "2"), time.Now()
	s.SetClock(func() time.Time { return now })
	s.session = &session{}
	callback := func() string {
		pending, _ := s.begin(Member{ID: "4"}, object{})
		return APIPath + "/interactions/" + pending.id + "/interaction-token-" + pending.id + "/callback"
	}
	prompt, late := callback(), callback()
	expect(t, s, prompt, `{"type":5}`, "204 ")
	expect(t, s, prompt, `{"type":5}`, "40060")
	now = now.Add(4 * time.Second)
	expect(t, s, late, `{"type":5}`, "10062")
}

func TestTheGatewayClosesOnAWrongToken(t *testing.T) {
	server := httptest.NewServer(New("token", "2"))
	defer server.Close()
	socket, response, err := websocket.DefaultDialer.Dial("ws"+strings.TrimPrefix(server.URL, "http")+"/ws?v=10&encoding=json", http.Header{})
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	defer socket.Close()
	err = socket.WriteJSON(object{"op": opIdentify, "d": object{"token": "wrong"}})
	for frames := 0; err == nil && frames < 2; frames++ {
		_, _, err = socket.ReadMessage()
	}
	if !websocket.IsCloseError(err, 4004) {
		t.Errorf("got %v", err)
	}
}

func TestMarkdownTakesEffect(t *testing.T) {
	got := Message{Content: "# a _b_ \\_c\\_ `_d_` [e](https://f) https://g **<@1>**"}.Read()
	if want := "{# a _b_ _c_ _d_ e (https://f) https://g <@1> [https://f https://g] [#  _b_ <@1>]}"; fmt.Sprint(got) != want {
		t.Errorf("got %v", got)
	}
}
