package llm

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"

	"autofixd/internal/job"
	"autofixd/internal/testenv"
)

func TestMain(m *testing.M) {
	testenv.SameCases(500)
	m.Run()
}

// completed is a stream's last event, on two data lines.
func completed(text string) string {
	return "data: {\"type\":\"response.completed\",\ndata:" +
		`"response":{"output":[{"type":"message","content":[{"text":` + string(encode(text)) + `}]}]}}`
}

// drawStream returns a stream that ends with its last event's last byte, and that event's text.
func drawStream(t *rapid.T) (stream, text string) {
	frames := rapid.SliceOf(rapid.SampledFrom([]string{
		": keepalive\n\n", "\n", "data:\n\n", "data: [DONE]\n\n", "id: 7\nretry: 10\n\n",
		"event: ping\ndata: {\"type\":\"ping\"}\n\n",
		`data: {"type":"novelty","response":"text","status":[1]}` + "\n\n",
		`data: {"type":"response.output_text.delta","delta":"data: {\"type\":\"error\"}\n\n"}` + "\n\n",
		`data: {"type":"response.created","response":{"output":[],"usage":null}}` + "\n\n",
	})).Draw(t, "frames")
	text = rapid.String().Draw(t, "text")
	stream = rapid.SampledFrom([]string{"", "\uFEFF"}).Draw(t, "mark") + strings.Join(frames, "") + completed(text)
	return strings.ReplaceAll(stream, "\n", rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "line end")), text
}

func TestFramingDoesNotChangeTheReply(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		stream, text := drawStream(t)
		stream += rapid.SampledFrom([]string{"", "\n", "\n\n", "\n\ndata: [DONE]\n\n", "\n\ndata: {oops\n\n"}).Draw(t, "after")
		var body io.Reader = strings.NewReader(stream)
		if rapid.Bool().Draw(t, "trickles") {
			body = iotest.OneByteReader(body)
		}
		answer, err := readResponses(body)
		if err != nil {
			t.Fatal(err)
		}
		if reply, err := answer.reply(job.Usage{}); err != nil || reply.Text != strings.TrimSpace(text) {
			t.Fatalf("got %q, %v", reply.Text, err)
		}
	})
}

func TestStreamCutAnywhereIsAPassingProblem(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		stream, _ := drawStream(t)
		kept := stream[:rapid.IntRange(0, len(stream)-1).Draw(t, "kept")]
		end := rapid.SampledFrom([]error{io.EOF, io.ErrUnexpectedEOF}).Draw(t, "end")
		answer, err := readResponses(io.MultiReader(strings.NewReader(kept), iotest.ErrReader(end)))
		if answer != nil || job.KindOf(err) != job.Transient {
			t.Fatalf("got %+v, %v", answer, err)
		}
	})
}

// endless repeats its text for ever.
type endless string

func (e endless) Read(p []byte) (int, error) { return copy(p, e), nil }

func TestStreamLimits(t *testing.T) {
	large := strings.Repeat("x", 2<<20)
	if _, err := readResponses(strings.NewReader(completed(large))); err != nil {
		t.Errorf("an event of 2 MiB: %v", err)
	}
	for text, want := range map[string]string{
		large:                          "an event from",
		"data: " + large[:1000] + "\n": "an event from",
		": " + large[:1000] + "\n\n":   "a stream from",
	} {
		if _, err := readResponses(endless(text)); err == nil || job.KindOf(err) != job.Lasting || !strings.Contains(err.Error(), want) {
			t.Errorf("endless %.10q: got %v", text, err)
		}
	}
}

func FuzzReadStream(f *testing.F) {
	f.Add([]byte(completed("Hi.")))
	f.Add([]byte(`data: {"type":"error","status":400,"error":{"code":1,"message":"x"}}` + "\n\n"))
	f.Add([]byte(`data: {"type":"response.completed","response":{"output":[null,{"type":"shell_call","call_id":"c","action":{"commands":["ls"]}}]}}`))
	f.Add([]byte(`data: {"type":"response.incomplete","response":{"incomplete_details":{"reason":"x"},"output":[7]}}`))
	f.Fuzz(func(t *testing.T, stream []byte) {
		answer, err := readResponses(bytes.NewReader(stream))
		if err != nil {
			_, problem := errors.AsType[*job.Problem](err)
			if _, reported := errors.AsType[failure](err); answer != nil || problem == reported {
				t.Fatalf("got %+v, %#v", answer, err)
			}
			return
		}
		reply, _ := answer.reply(job.Usage{})
		encode(reply.Items)
		for _, call := range reply.Calls {
			if call.ID == "" || reply.Incomplete != "" {
				t.Fatalf("%+v cannot be answered", call)
			}
		}
	})
}

func readResponses(body io.Reader) (*response, error) { return readStream(body, &responsesTurn{}) }
