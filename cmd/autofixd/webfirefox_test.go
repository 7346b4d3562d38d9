package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/gorilla/websocket"

	"autofixd/internal/standin/sentry"
	"autofixd/internal/testenv"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/testenv/must"
)

// startFirefox returns the address at which it speaks WebDriver BiDi.
func startFirefox(t *testing.T, program string) string {
	// All that it would ask of its makers ends here.
	sink := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(sink.Close)
	profile := t.TempDir()
	must.Do(os.WriteFile(filepath.Join(profile, "user.js"), fmt.Appendf(nil, `
		user_pref("network.proxy.type", 1); user_pref("network.proxy.failover_direct", false);
		user_pref("network.proxy.allow_bypass", false); user_pref("network.trr.mode", 5);
		user_pref("network.dns.disablePrefetch", true); user_pref("network.connectivity-service.enabled", false);
		user_pref("network.proxy.http", "127.0.0.1"); user_pref("network.proxy.http_port", %s);
		user_pref("network.proxy.ssl", "127.0.0.1"); user_pref("network.proxy.ssl_port", %[1]s);`,
		must.Get(url.Parse(sink.URL)).Port()), 0o600))
	var log output
	firefox := exec.Command(program, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0")
	firefox.Env, firefox.Stderr = []string{"HOME=" + profile, "PATH=" + os.Getenv("PATH")}, &log
	firefox.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	must.Do(firefox.Start())
	t.Cleanup(func() { _ = syscall.Kill(-firefox.Process.Pid, syscall.SIGKILL); _ = firefox.Wait() })
	address := regexp.MustCompile(`ws://127\S+\n`)
	eventually(t, "Firefox to start", func() bool { return address.MatchString(log.String()) })
	return strings.TrimSpace(address.FindString(log.String())) + "/session"
}

func openFirefox(t *testing.T, program, address string) reader {
	socket, response, err := websocket.DefaultDialer.Dial(startFirefox(t, program), nil)
	must.Do(err)
	response.Body.Close()
	t.Cleanup(func() { socket.Close() })
	type result struct {
		Contexts []struct{ Context string }
		Result   struct{ Value string }
	}
	call := func(method, parameters string) result {
		var reply struct{ Result result }
		must.Do(socket.WriteMessage(websocket.TextMessage, fmt.Appendf(nil, `{"id":1,"method":%q,"params":%s}`, method, parameters)))
		must.Do(socket.ReadJSON(&reply))
		return reply.Result
	}
	call("session.new", `{"capabilities":{}}`)
	tab := call("browsingContext.getTree", "{}").Contexts[0].Context
	call("script.addPreloadScript", fmt.Sprintf(`{"functionDeclaration":%q}`, "() => {"+keepFaults+"}"))
	call("browsingContext.navigate", fmt.Sprintf(`{"context":%q,"url":%q,"wait":"complete"}`, tab, address))
	return reader{t, func(expression string) string {
		return call("script.evaluate", fmt.Sprintf(`{"expression":%s,"target":{"context":%q},"awaitPromise":false}`,
			must.Get(json.Marshal("String("+expression+")")), tab)).Result.Value
	}}
}

func TestTheMainPathsInFirefox(t *testing.T) {
	t.Parallel()
	program := testenv.Program(t, "firefox-esr")
	w := newWorld(t)
	w.addBug("total", sentry.Issue{})
	w.configure(middayZone()+"\nweb: {listen: 0}", "approval: unlisted\nforge: local\nrepo: "+w.repo)
	w.setScript(script{fix: askTwice})
	daemon, address := w.servePage()
	defer daemon.signal(syscall.SIGTERM)
	b := openFirefox(t, program, address+"?token="+strings.TrimSpace(readFile(w.path("data", "web-token"))))

	b.click("Fix it")
	b.await(".asking", "echo first-")
	b.click("Approve")
	b.await(".asking", "echo second-")
	b.click("Deny")
	b.await(".verdict", "Ready: proven")
	b.await("#change .added", "echo right")
	b.value("history.back()")
	b.await(waitingCard, "Return the right word")
	b.click("Try again")
	b.click("Open a second one")
	b.await(".asking", "echo first-")
	b.click("Stop")
	b.await("#status", "Stopped")
	b.click("Home")
	b.follow("Return the right word")
	b.await("article", "Ready: proven.")
	expect.Equal(t, "the page's faults", b.value("sessionStorage.faults ?? 'none'"), "none")
}
