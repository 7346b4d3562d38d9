//go:build ignore

// Record serves the shop behind sentry-go's middleware, makes it fail, and
// saves the events. Its arguments are the shop's folder and the events' folder.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/shop/api"
	"example.com/shop/server"
	"github.com/getsentry/sentry-go"
	sentryhttp "github.com/getsentry/sentry-go/http"
)

const (
	module       = "example.com/shop/"
	contextLines = 5
)

func main() {
	sources, events := os.Args[1], os.Args[2]
	transport := &sentry.MockTransport{}
	check(sentry.Init(sentry.ClientOptions{
		Transport: transport, SendDefaultPII: true,
		ServerName: "shop-1", Environment: "production", Release: "shop@1.4.0",
	}))

	gateway := httptest.NewServer(http.NotFoundHandler())
	shop := httptest.NewServer(sentryhttp.New(sentryhttp.Options{}).Handle(
		server.Handler(&api.Shop{Charger: server.NewGateway(gateway.URL), Monitor: monitor{}})))
	defer shop.Close()
	gateway.Close()

	post(shop, "/api/orders", `{"items":[{"sku":"teapot","quantity":1}],"address":{"street":"Teeweg 1","city":"Bremen","country":"DE"}}`)
	for i, failure := range []struct{ name, path, body string }{
		{"pickup", "/api/orders", `{"items":[{"sku":"sencha","quantity":2}],"pickup":true}`},
		{"instalments", "/api/instalments", `{"order":1,"months":12}`},
		{"gateway", "/api/payments", `{"order":1}`},
	} {
		post(shop, failure.path, failure.body)
		sent := transport.Events()
		if len(sent) != i+1 {
			log.Fatalf("%s: the shop has sent %d events, want %d", failure.name, len(sent), i+1)
		}
		data, err := json.MarshalIndent(tidy(sent[i], sources), "", "  ")
		check(err)
		check(os.WriteFile(filepath.Join(events, failure.name+".json"), append(data, '\n'), 0o644))
	}
}

func post(shop *httptest.Server, path, body string) {
	request, err := http.NewRequest(http.MethodPost, shop.URL+path, strings.NewReader(body))
	check(err)
	request.Host = "shop.example.com"
	request.Header.Set("Content-Type", "application/json")
	response, err := shop.Client().Do(request)
	check(err)
	defer response.Body.Close()
	_, err = io.Copy(io.Discard, response.Body)
	check(err)
}

// monitor connects the shop to Sentry.
type monitor struct{}

func (monitor) Step(ctx context.Context, message string) {
	hub := sentry.GetHubFromContext(ctx)
	hub.Scope().SetUser(sentry.User{ID: "customer-4711", Email: "customer-4711@example.com", IPAddress: "203.0.113.24"})
	hub.AddBreadcrumb(&sentry.Breadcrumb{Category: "shop", Level: sentry.LevelInfo, Message: message}, nil)
}

func (monitor) Failed(ctx context.Context, err error) {
	sentry.GetHubFromContext(ctx).CaptureException(err)
}

// tidy removes the traces of this program and this machine, and adds the
// route and the source lines, which sentry-go leaves to the application.
func tidy(event *sentry.Event, sources string) *sentry.Event {
	event.Modules, event.Request.Env = nil, nil
	delete(event.Contexts, "device")
	event.Transaction = fmt.Sprintf("%s %s", event.Request.Method, strings.TrimPrefix(event.Request.URL, "http://shop.example.com"))
	for _, exception := range event.Exception {
		stack := exception.Stacktrace
		if stack == nil {
			continue
		}
		stack.Frames = slices.DeleteFunc(stack.Frames, func(frame sentry.Frame) bool { return frame.Module == "main" })
		for i := range stack.Frames {
			addSource(&stack.Frames[i], sources)
		}
	}
	return event
}

func addSource(frame *sentry.Frame, sources string) {
	var file string
	if file, frame.InApp = strings.CutPrefix(frame.Filename, module); !frame.InApp {
		return
	}
	data, err := os.ReadFile(filepath.Join(sources, file))
	check(err)
	lines, at := strings.Split(strings.TrimSuffix(string(data), "\n"), "\n"), frame.Lineno-1
	frame.PreContext = lines[max(at-contextLines, 0):at]
	frame.ContextLine = lines[at]
	frame.PostContext = lines[at+1 : min(at+1+contextLines, len(lines))]
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
