package checkout

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"autofixd/internal/system/disk"
)

// Remote returns the name and URL of origin, or failing that of the first
// remote. Both are empty where there is none. The URL may hold a password.
func (c *Checkout) Remote(ctx context.Context) (name, url string) {
	listing, _ := c.git.line(ctx, "remote")
	names := strings.Fields(listing)
	if len(names) == 0 {
		return "", ""
	}
	name = names[0]
	if slices.Contains(names, "origin") {
		name = "origin"
	}
	url, _ = c.git.line(ctx, "remote", "get-url", "--", name)
	return name, url
}

// IsOf reports whether repo, a URL or an absolute path, is this checkout or one of its remotes.
func (c *Checkout) IsOf(ctx context.Context, repo string) bool {
	known := []string{c.Root, c.Main, c.gitDir}
	// It fails where there is no remote.
	remotes, _ := c.git.fields(ctx, "config", "-z", "--get-regexp", `^remote\..*\.url$`)
	for _, remote := range remotes {
		_, url, _ := strings.Cut(remote, "\n")
		known = append(known, url)
	}
	return slices.ContainsFunc(known, func(url string) bool { return identity(url) == identity(repo) })
}

// address takes the host and the path from a URL, or from git@host:path.
var address = regexp.MustCompile(
	`^(?:[\w+]+://(?:[^/]*@)?([^/:]+)(?::\d*)?/|(?:[^/@]*@)?([^/:]+):/?)(.*?)(?:\.git)?/?$`)

// identity is the same for every address of one repository.
func identity(repo string) string {
	repo = strings.TrimPrefix(repo, "file://")
	if match := address.FindStringSubmatch(repo); match != nil {
		return strings.ToLower(cmp.Or(match[1], match[2]) + "/" + match[3])
	}
	return disk.RealPath(repo)
}
