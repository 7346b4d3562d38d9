package chat

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/disgoorg/disgo/discord"
	"github.com/disgoorg/disgo/gateway"
	"github.com/gorilla/websocket"

	"autofixd/internal/job"
	"autofixd/internal/system/remote"
	"autofixd/internal/text/redact"
)

// patience is how long a session may take to start, and at least how long to resume.
const patience = 30 * time.Second

// session is one login to the gateway. disgo resumes it after a drop. Left
// alone it would also log in again once a second, wait for ever on a silent
// server and go on after a shutdown, so a session ends where resuming does.
type session struct {
	address string
	token   redact.Secret
	// ready and take are called by hold's own goroutine.
	ready func()
	take  func(discord.Interaction)
}

// errNoMore is the one error, close codes aside, on which disgo stops reconnecting.
var errNoMore = discord.ErrGatewayAlreadyConnected

// hold returns why the session ended.
func (s session) hold(ctx context.Context) error {
	line, hangUp := context.WithCancel(context.WithoutCancel(ctx))
	defer hangUp()
	interactions, ended := make(chan discord.Interaction), make(chan error, 1)
	socket := gateway.New(s.token.Reveal(),
		func(_ gateway.Gateway, _ gateway.EventType, _ int, event gateway.EventData) {
			if created, ok := event.(gateway.EventInteractionCreate); ok {
				offer(line, interactions, created.Interaction)
			}
		},
		gateway.WithCloseHandler(func(_ gateway.Gateway, err error, _ bool) { offer(line, ended, err) }),
		gateway.WithURL(s.address), gateway.WithDialer(dialerFor(line)), gateway.WithIdentifyRateLimiter(&oneLogin{}),
		gateway.WithIntents(gateway.IntentsNone), gateway.WithCompression(gateway.CompressionNone),
		gateway.WithLogger(slog.New(slog.DiscardHandler)),
	)
	defer func() {
		// Close waits for a dial that is under way.
		defer time.AfterFunc(time.Second, hangUp).Stop()
		socket.Close(line)
	}()

	opening, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if err := socket.Open(opening); err != nil {
		return s.problem(err, "cannot connect to Discord's gateway at "+s.address)
	}
	s.ready()

	const lost = "the connection to Discord's gateway was lost"
	watch := time.NewTicker(patience)
	defer watch.Stop()
	for wasReady := true; ; {
		select {
		case interaction := <-interactions:
			s.take(interaction)
		case err := <-ended:
			return s.problem(err, lost)
		case <-watch.C:
			isReady := socket.Status() == gateway.StatusReady
			if !isReady && !wasReady {
				return s.problem(nil, lost)
			}
			wasReady = isReady
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (s session) problem(err error, cause string) error {
	closed, ok := errors.AsType[*websocket.CloseError](err)
	if !ok || gateway.CloseEventCodeByCode(closed.Code).Reconnect {
		return &job.Problem{
			Kind: job.Transient, Cause: cause, Remedy: "If this lasts, check that this host may open WebSockets.",
		}
	}
	code := gateway.CloseEventCodeByCode(closed.Code)
	remedy := "Check the bot in Discord's Developer Portal, update autofixd and restart it."
	if code == gateway.CloseEventCodeAuthenticationFailed {
		remedy = tokenRemedy(s.token)
	}
	return &job.Problem{Kind: job.Misconfigured, Remedy: remedy,
		Cause: fmt.Sprintf("Discord closed its connection for good (%d, %s)", code.Code, code.Description)}
}

func offer[T any](ctx context.Context, to chan<- T, value T) {
	select {
	case to <- value:
	case <-ctx.Done():
	}
}

// dialerFor returns a dialer whose connections end with line.
func dialerFor(line context.Context) *websocket.Dialer {
	return &websocket.Dialer{
		Proxy: http.ProxyFromEnvironment, HandshakeTimeout: callTimeout, TLSClientConfig: &tls.Config{
			RootCAs: remote.Roots(),
		},
		NetDialContext: func(_ context.Context, network, address string) (net.Conn, error) {
			if line.Err() != nil {
				return nil, errNoMore
			}
			connection, err := (&net.Dialer{Timeout: callTimeout}).DialContext(line, network, address)
			if err == nil {
				context.AfterFunc(line, func() { _ = connection.Close() })
			}
			return connection, err
		},
	}
}

// oneLogin lets disgo identify once.
type oneLogin struct{ used atomic.Bool }

func (o *oneLogin) Wait(context.Context, int) error {
	if o.used.Swap(true) {
		return errNoMore
	}
	return nil
}

func (*oneLogin) Unlock(int)            {}
func (*oneLogin) Close(context.Context) {}
