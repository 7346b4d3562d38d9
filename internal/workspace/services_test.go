package workspace

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"testing"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/run/progress"
	"autofixd/internal/sandbox"
	"autofixd/internal/testenv"
	"autofixd/internal/testenv/expect"
)

// networkProgram is what the test binary does as a command: it serves a word
// that differs with each start, or asks for it.
func networkProgram(role, address string) int {
	network := "tcp"
	if strings.HasPrefix(address, "/") {
		network = "unix"
	}
	if role == "ask" {
		conn, err := net.Dial(network, address)
		if err != nil {
			fmt.Println(err)
			return 1
		}
		_, _ = io.Copy(os.Stdout, conn)
		return 0
	}
	listener, err := net.Listen(network, address)
	for started := time.Now().UnixNano(); err == nil; {
		var conn net.Conn
		if conn, err = listener.Accept(); err == nil {
			_, _ = fmt.Fprint(conn, started)
			_ = conn.Close()
		}
	}
	fmt.Println(err)
	return 1
}

// network returns a command line for networkProgram.
func (p *project) network(role, address string) string {
	self, err := os.Executable()
	expect.NoError(p.t, err)
	p.settings.Read = []string{self}
	return fmt.Sprintf("%q network %s %s", self, role, address)
}

// withService gives the project a server, and returns the command that asks it.
func (p *project) withService(address string) string {
	ask := p.network("ask", address)
	p.settings.Services = append(p.settings.Services, job.Service{Name: "db", Run: p.network("serve", address), Ready: ask})
	return ask
}

func needNamespaces(t *testing.T) {
	if report, err := sandbox.Probe(t.Context(), sandbox.ModeAuto); err != nil || !report.Namespaces {
		testenv.Missing(t, "the sandbox has no namespaces here")
	}
}

func listen(t *testing.T) net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	expect.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return listener
}

func TestOnlySetupHasTheNetwork(t *testing.T) {
	p := newProject(t, map[string]string{"a.txt": "a\n"})
	registry := listen(t)
	go func() {
		for conn, err := registry.Accept(); err == nil; conn, err = registry.Accept() {
			_ = conn.Close()
		}
	}()
	ask := p.network("ask", registry.Addr().String())
	try := ask + " > /dev/null && echo online >> log || echo offline >> log"
	p.settings.Commands = job.Commands{Setup: try, Build: try}
	prepared := p.prepare()
	expect.Equal(t, "fixer", p.run(p.open(prepared).Workspace(), try+"; cat log"), "online\noffline\noffline")
	expect.Equal(t, "clean", p.runClean(prepared, nil, try+"; cat log"), "online\noffline")
}

func TestTheFixersServicesRunOnWhileChecksGetFreshOnes(t *testing.T) {
	p := newProject(t, map[string]string{"a.txt": "a\n"})
	needNamespaces(t)
	asks := []string{p.withService("127.0.0.1:5432"), p.withService(`"$TMPDIR/.s.PGSQL.5432"`)}
	prepared := p.prepare()
	opening, opened := context.WithCancel(p.ctx())
	fixer, err := prepared.Open(opening, "autofix/SHOP-1")
	expect.NoError(t, err)
	defer fixer.Close()
	opened()
	for _, ask := range asks {
		before := p.run(fixer.Workspace(), ask)
		expect.Equal(t, "the checks share a service", p.runClean(prepared, nil, ask) == before, false)
		expect.Equal(t, "the fixer's service", p.run(fixer.Workspace(), ask), before)
	}
}

func TestServicesTakeTurnsOnASharedNetwork(t *testing.T) {
	p := newProject(t, map[string]string{"a.txt": "a\n"})
	p.settings.Mode = sandbox.ModeNone
	free := listen(t)
	expect.NoError(t, free.Close())
	ask := p.withService(free.Addr().String())
	prepared := p.prepare()
	fixer := p.open(prepared)
	first, checks, again := p.run(fixer.Workspace(), ask), p.runClean(prepared, nil, ask), p.run(fixer.Workspace(), ask)
	expect.Equal(t, "three starts", first < checks && checks < again, true)
	expect.NoError(t, fixer.Close())
	_, err := net.Dial("tcp", free.Addr().String())
	expect.Equal(t, "stopped", err != nil, true)
}

func TestAServiceThatCannotStartAgainDoesNotFailTheChecks(t *testing.T) {
	p := newProject(t, map[string]string{"a.txt": "a\n"})
	p.settings.Mode = sandbox.ModeNone
	p.settings.Services = []job.Service{{Name: "db", Run: "mkdir ~/data && touch ~/up && sleep 600", Ready: "rm ~/up"}}
	prepared := p.prepare()
	fixer := p.open(prepared)
	p.runClean(prepared, nil, "true")
	expect.Equal(t, "warning", p.recorded(progress.Warning), "cannot start the fixer's services again: service db exited with code 1 before it was ready")
	p.stage(fixer, "")
}

func TestAServiceThatDiesFailsAtOnce(t *testing.T) {
	p := newProject(t, map[string]string{"db.conf": "port\n"})
	p.settings.Services = []job.Service{{Name: "db", Run: `echo unknown setting >&2; exit 3`, Ready: "sleep 600"}}
	prepared := p.prepare()
	_, err := prepared.Open(p.ctx(), "autofix/SHOP-1")
	expect.Problem(t, err, job.Lasting, "service db exited with code 3 before it was ready", "unknown setting", "foreground")
	broken, ok := errors.AsType[*Broken](err)
	expect.Equal(t, "broken", ok && *broken == Broken{Step: "service db", Output: "unknown setting"}, true)
	p.wantOnDisk("mirror.git prepared")

	err = prepared.Clean(p.ctx(), []job.FileChange{{Path: "db.conf"}}, nil)
	expect.Problem(t, err, job.Lasting, "with the change applied", "unknown setting")
	_, ok = errors.AsType[*Broken](err)
	expect.Equal(t, "the base is blamed for a change", ok, false)
}

func TestAServiceThatIsNeverReadyTimesOut(t *testing.T) {
	p := newProject(t, map[string]string{"a.txt": "a\n"})
	p.settings.Timeout = 300 * time.Millisecond
	p.settings.Services = []job.Service{{Name: "db", Run: "sleep 600", Ready: "false"}}
	err := p.prepare().Base(p.ctx(), nil)
	expect.Problem(t, err, job.Lasting, "service db was not ready after 300ms", "ready command")
	_, ok := errors.AsType[*Broken](err)
	expect.Equal(t, "broken", ok, true)
	p.wantOnDisk("mirror.git prepared")
}
