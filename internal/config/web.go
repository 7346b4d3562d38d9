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
	Listen string `key:"listen" as:"listenAddress"`
	// Hosts are the page's names besides loopback's, in lower case.
	Hosts []string `key:"hosts" as:"hostName"`
}

func (w *Web) addOwnHost() {
	host, _, err := net.SplitHostPort(w.Listen)
	if err == nil && !net.ParseIP(host).IsUnspecified() {
		w.Hosts = append(w.Hosts, strings.ToLower(host))
	}
}

// listenAddress is on loopback unless it names another host.
func listenAddress(text string) (string, *fault) {
	if text == "" {
		return "", nil
	}
	host, port, err := net.SplitHostPort(text)
	if err != nil {
		port = text
	}
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return "", isNot(text, "a port or an address with a port",
			"Write it like 8080 for this machine alone, or 0.0.0.0:8080 for every interface.")
	}
	if host == "" {
		host = "127.0.0.1"
	}
	return net.JoinHostPort(host, port), nil
}

var dnsName = regexp.MustCompile(`^[a-z0-9_]([a-z0-9_.-]*[a-z0-9])?$`)

func hostName(text string) (string, *fault) {
	name := strings.ToLower(text)
	if _, err := netip.ParseAddr(name); err != nil && !dnsName.MatchString(name) {
		return "", isNot(text, "a host name", "Write it like autofixd.example.com, with no scheme, port or wildcard.")
	}
	return name, nil
}
