package vcs

import (
	"errors"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// The address stays out of these, as it may hold a password.
var (
	errOtherHost = errors.New("it is on another host, and the token is sent to none but the repository's own")
	errNotHere   = errors.New(
		"it is neither checked out in the repository's folder nor at a relative address beside it")
)

var scpLike = regexp.MustCompile(`^((?:[^/@:]+@)?[^/@:]+):/?([^/].*)$`)

func isRelative(address string) bool {
	return strings.HasPrefix(address, "./") || strings.HasPrefix(address, "../")
}

// beside takes only a path from the address. The scheme and the host are always
// the repository's own, so nothing in .gitmodules can send the token elsewhere.
func (o *httpOrigin) beside(_, address string) (origin, error) {
	own, err := url.Parse(o.url)
	if err != nil {
		return nil, err
	}
	var inside string
	if isRelative(address) {
		inside = path.Join(strings.TrimPrefix(own.Path, "/"), address)
	} else if other, err := url.Parse(scpLike.ReplaceAllString(address, "ssh://$1/$2")); err == nil &&
		sameServer(own, other) {
		inside = path.Clean(strings.TrimLeft(other.Path, "/"))
	}
	if !filepath.IsLocal(inside) || inside == "." {
		return nil, errOtherHost
	}
	sibling := url.URL{Scheme: own.Scheme, Host: own.Host, Path: "/" + inside}
	return &httpOrigin{url: sibling.String(), token: o.token, patience: o.patience}, nil
}

// sameServer ignores the port of SSH, which says nothing of the web server's.
func sameServer(own, other *url.URL) bool {
	usual := func(address *url.URL) bool { return slices.Contains([]string{"", "80", "443"}, address.Port()) }
	if !strings.EqualFold(own.Hostname(), other.Hostname()) {
		return false
	}
	if other.Scheme == "http" || other.Scheme == "https" {
		return own.Port() == other.Port() || usual(own) && usual(other)
	}
	return slices.Contains([]string{"ssh", "git+ssh", "git"}, other.Scheme)
}

// beside prefers the submodule's own checkout, since a checkout's relative
// addresses start at its remote and not at its folder.
func (o folderOrigin) beside(name, address string) (origin, error) {
	inside := filepath.Join(string(o), name)
	if _, err := os.Stat(filepath.Join(inside, ".git")); err == nil {
		return folderOrigin(inside), nil
	}
	if isRelative(address) {
		return folderOrigin(filepath.Join(string(o), address)), nil
	}
	return nil, errNotHere
}
