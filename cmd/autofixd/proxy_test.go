package main

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"autofixd/internal/standin/discord"
	"autofixd/internal/standin/sentry"
	"autofixd/internal/standin/slack"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/testenv/must"
)

const proxyPassword = "proxy-pass/w0rd"

// office is a network with a CA of its own, whose servers answer only through its proxy.
type office struct {
	t           *testing.T
	authority   string
	certificate tls.Certificate
	proxy       string
	// servers has each loopback address by its port, and tunnels the proxy's ends of its connections.
	servers, tunnels sync.Map
}

func newOffice(t *testing.T) *office {
	issue := func(template, parent *x509.Certificate, signer *ecdsa.PrivateKey) ([]byte, *ecdsa.PrivateKey) {
		key := must.Get(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
		template.NotBefore, template.NotAfter = time.Now().Add(-time.Hour), time.Now().Add(time.Hour)
		if signer == nil {
			signer = key
		}
		return must.Get(x509.CreateCertificate(rand.Reader, template, parent, &key.PublicKey, signer)), key
	}
	root := &x509.Certificate{Subject: pkix.Name{CommonName: "Office CA"}, IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign}
	rootDER, rootKey := issue(root, root, nil)
	server := &x509.Certificate{Subject: pkix.Name{CommonName: "localhost"}, DNSNames: []string{"localhost"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	leaf, key := issue(server, must.Get(x509.ParseCertificate(rootDER)), rootKey)
	o := &office{t: t, certificate: tls.Certificate{Certificate: [][]byte{leaf}, PrivateKey: key}}
	o.authority = string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: rootDER}))
	proxy := httptest.NewServer(http.HandlerFunc(o.tunnel))
	t.Cleanup(proxy.Close)
	o.proxy = "http://builder:" + strings.ReplaceAll(proxyPassword, "/", "%2F") + "@" + proxy.Listener.Addr().String()
	return o
}

func (o *office) tunnel(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Proxy-Authorization") != "Basic "+base64.StdEncoding.EncodeToString([]byte("builder:"+proxyPassword)) {
		w.Header().Set("Proxy-Authenticate", `Basic realm="office"`)
		w.WriteHeader(http.StatusProxyAuthRequired)
		return
	}
	address, known := o.servers.Load(r.URL.Port())
	if !known || r.Method != http.MethodConnect {
		w.WriteHeader(http.StatusForbidden)
		return
	}
	server := must.Get(net.Dial("tcp", address.(string)))
	defer server.Close()
	o.tunnels.Store(server.LocalAddr().String(), true)
	client, _, err := http.NewResponseController(w).Hijack()
	must.Do(err)
	defer client.Close()
	_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
	go func() {
		_, _ = io.Copy(server, client)
		_ = server.Close()
	}()
	_, _ = io.Copy(client, server)
}

// serve names its server with a final dot, because Go never uses a proxy for plain localhost.
func (o *office) serve(handler http.Handler) string {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, tunnelled := o.tunnels.Load(r.RemoteAddr); !tunnelled {
			o.t.Errorf("%s went past the proxy", r.URL.Path)
		}
		handler.ServeHTTP(w, r)
	}))
	server.TLS, server.Config.ErrorLog = &tls.Config{Certificates: []tls.Certificate{o.certificate}}, log.New(io.Discard, "", 0)
	server.StartTLS()
	o.t.Cleanup(server.Close)
	_, port, _ := net.SplitHostPort(server.Listener.Addr().String())
	o.servers.Store(port, server.Listener.Addr().String())
	return "https://localhost.:" + port
}

func TestEveryClientAndSetupUseTheProxyAndTheCAInDotEnv(t *testing.T) {
	t.Parallel()
	w, o, team := newChatWorld(t), newOffice(t), slack.New()
	w.sentryURL, w.gitlabURL, w.modelURL, w.discordURL = o.serve(w.sentry), o.serve(w.gitlab), o.serve(w.model), o.serve(w.discord)
	var installs, checkIns atomic.Int32
	registry := o.serve(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { installs.Add(1) }))
	registry = strings.Replace(registry, "localhost.", "127.0.0.1", 1) // git with GnuTLS matches no name with a final dot
	monitor := o.serve(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { checkIns.Add(1) }))
	webhook := team.AddWebhook()
	w.write("office.pem", o.authority)
	// No variable of Go's own is set, so the trust can only be autofixd's doing.
	w.write(".env", fmt.Sprintf("HTTPS_PROXY=%s\nGIT_SSL_CAINFO=office.pem\nSLACK_WEBHOOK_URL=%s\nAUTOFIXD_SENTRY_DSN=%s/1",
		o.proxy, o.serve(team)+webhook, strings.Replace(monitor, "//", "//key@", 1)))
	w.addBug("price", sentry.Issue{})
	project := fmt.Sprintf("setup: git ls-remote %s/kit.git && echo $https_proxy | tee ~/proxy\nlint: '[ -z \"$HTTPS_PROXY$https_proxy\" ]'", registry)

	w.env = append(w.env, "DISCORD_TOKEN="+botToken)
	w.configure(fmt.Sprintf("%s\nchat: {discord: {url: %q, guild: 2, channel: %s}}", middayZone(), w.discordURL+discord.APIPath, teamChannel), project)
	w.missNights()
	daemon := w.start("serve")
	eventually(t, "the bot is connected", w.discord.Connected)
	w.awaitPost(teamChannel, "SHOP-1")
	eventually(t, "Slack and the monitor have word", func() bool { return len(team.Messages(webhook)) > 0 && checkIns.Load() > 0 })
	ended := daemon.stop()
	expect.Text(t, ended.stdout+ended.stderr, "Ready    SHOP-1")
	w.wantOpened(opened{1, 1, 1})
	expect.Equal(t, "setup reached its registry", installs.Load() > 0, true)
	expect.NoText(t, ended.stdout+ended.stderr, "w0rd")
	w.wantNowhere("w0rd")
}
