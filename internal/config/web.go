package config

import (
	"net"
	"net/netip"
	"regexp"
	"strconv"
	"strings"
)

// Web says where `serve` serves the page.
type Web struct {
	// Listen is host:port, or empty for no page.
	Listen string
	// Hosts are the page's names besides loopback's, in lower case.
	Hosts []string
}

type webKeys struct {
	Listen listenAddress `key:"listen"`
	Hosts  []hostName    `key:"hosts"`
}

func (k webKeys) resolve() Web {
	web := Web{Listen: string(k.Listen), Hosts: plain(k.Hosts)}
	if host, _, err := net.SplitHostPort(web.Listen); err == nil && !net.ParseIP(host).IsUnspecified() {
		web.Hosts = append(web.Hosts, strings.ToLower(host))
	}
	return web
}

// listenAddress is on loopback unless it names another host.
type listenAddress string

func (l *listenAddress) set(text string) *fault {
	if text == "" {
		return nil
	}
	host, port, err := net.SplitHostPort(text)
	if err != nil {
		port = text
	}
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return isNot(text, "a port or an address with a port", "Write it like 8080 for this machine alone, or 0.0.0.0:8080 for every interface.")
	}
	if host == "" {
		host = "127.0.0.1"
	}
	*l = listenAddress(net.JoinHostPort(host, port))
	return nil
}

type hostName string

var dnsName = regexp.MustCompile(`^[a-z0-9_]([a-z0-9_.-]*[a-z0-9])?$`)

func (h *hostName) set(text string) *fault {
	name := strings.ToLower(text)
	if _, err := netip.ParseAddr(name); err != nil && !dnsName.MatchString(name) {
		return isNot(text, "a host name", "Write it like autofixd.example.com, with no scheme, port or wildcard.")
	}
	*h = hostName(name)
	return nil
}
