// Package web serves the page on which people start runs and watch them. It
// reads and steers a run through its rows alone, so any process may own the run.
package web

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"autofixd/internal/backtest"
	"autofixd/internal/frontend"
	"autofixd/internal/job"
	"autofixd/internal/run/progress"
	"autofixd/internal/state"
	"autofixd/internal/text/redact"
)

//go:embed page
var page embed.FS

// Site is what a server shows, and to whom. With neither Requests nor Only, it has just the backtests.
type Site struct {
	Store    *state.Store
	Scrubber *redact.Scrubber
	Token    redact.Secret
	// Hosts are the names by which it is reached, besides loopback's.
	Hosts []string
	// Notice stands above every view.
	Notice string

	Requests *frontend.Requests
	// ForgeDirs are the folders of the local forges, whose posts it serves.
	ForgeDirs []string
	// Samples are descriptions of bugs to offer.
	Samples []Sample

	Only *OneRun
	// Backtests may be empty.
	Backtests backtest.Archive

	// streams counts those that stay open.
	streams *atomic.Int32
}

// Sample is a description of a bug, and a few words that name it.
type Sample struct {
	Label string `json:"label"`
	Text  string `json:"text"`
}

// Server is a site that is being served.
type Server struct {
	listener net.Listener
	token    redact.Secret
	stop     func()
}

// Listen takes the address, so that a port in use is known before any work starts.
func Listen(address string) (net.Listener, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, &job.Problem{Kind: job.Misconfigured, Err: err,
			Cause:  fmt.Sprintf("cannot serve the page on %s (%v)", address, errors.Unwrap(err)),
			Remedy: "Stop the program that has this port, or set web.listen to another address."}
	}
	return listener, nil
}

// Serve serves a site in the background, until Close.
func Serve(ctx context.Context, listener net.Listener, site Site) *Server {
	// The end of a run that Ctrl-C stopped must still reach the page.
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	server := &http.Server{
		Handler: site.handler(), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute,
		BaseContext: func(net.Listener) context.Context { return ctx },
	}
	var serving sync.WaitGroup
	serving.Go(func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			progress.Recordf(ctx, progress.Warning, "the page is no longer served: %v", err)
		}
	})
	return &Server{listener: listener, token: site.Token, stop: func() {
		cancel()
		grace, release := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
		defer release()
		_ = server.Shutdown(grace)
		_ = server.Close()
		serving.Wait()
	}}
}

// Close ends the streams and frees the port.
func (s *Server) Close() { s.stop() }

// Address is where a browser on this machine finds the page.
func (s *Server) Address() string {
	host, port, _ := net.SplitHostPort(s.listener.Addr().String())
	if net.ParseIP(host).IsUnspecified() {
		host = "localhost"
	}
	return "http://" + net.JoinHostPort(host, port) + "/"
}

// Link is Address with the token.
func (s *Server) Link() string { return s.Address() + "?" + tokenQuery(s.token) }

func (s Site) handler() http.Handler {
	s.streams = new(atomic.Int32)
	routes := http.NewServeMux()
	routes.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) {
		http.ServeFileFS(w, r, page, "page/index.html")
	})
	routes.HandleFunc("GET /page/{file}", func(w http.ResponseWriter, r *http.Request) {
		http.ServeFileFS(w, r, page, "page/"+r.PathValue("file"))
	})
	routes.Handle("GET /api/site", s.answer(s.describe))
	routes.Handle("GET /api/runs/{run}", s.answer(s.showRun))
	routes.HandleFunc("GET /api/runs/{run}/events", s.stream)
	routes.HandleFunc("GET /api/runs/{run}/patch", s.patch)
	routes.Handle("POST /api/runs/{run}/stop", s.answer(s.stopRun))
	routes.Handle("POST /api/runs/{run}/decisions", s.answer(s.decide))
	if s.Backtests != "" {
		routes.Handle("GET /api/backtests", s.answer(s.listBacktests))
		routes.Handle("GET /api/backtests/{name}/{commit}", s.answer(s.showBacktestCase))
	}
	if s.Requests != nil {
		routes.HandleFunc("GET /post", s.showPost)
		routes.Handle("GET /api/home", s.answer(s.home))
		routes.Handle("GET /api/stats", s.answer(s.showStats))
		routes.Handle("GET /api/errors", s.answer(s.currentErrors))
		routes.Handle("POST /api/runs", s.answer(s.start))
	}
	return guard{token: s.Token, hosts: s.Hosts, next: routes}
}
