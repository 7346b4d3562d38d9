package onboard

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"autofixd/internal/config"
)

var (
	withScheme = regexp.MustCompile(`^([\w+]+)://(?:.*@)?([^/@]+?)(:\d*)?(/[^?#]*)?(?:[?#].*)?$`)
	scpLike    = regexp.MustCompile(`^(?:[^/]*@)?([^/:@]+):/?([^@]*)$`)
	// hostedBySSH matches the names that the big forges have in people's SSH settings.
	hostedBySSH = regexp.MustCompile(
		`^(?:ssh\.|altssh\.)?(github\.com|gitlab\.com|codeberg\.org|bitbucket\.org)(?:[-_].*)?$`)
)

// webRemote turns a git remote into a URL with no credentials, and leaves a path as
// it is. alias means that the host is a name from the person's SSH settings.
func webRemote(remote string) (url string, alias bool) {
	var host, path string
	if match := withScheme.FindStringSubmatch(remote); match != nil && match[1] != "file" {
		host, path = match[2], strings.TrimRight(match[4], "/")
		if match[1] == "http" || match[1] == "https" {
			return match[1] + "://" + host + match[3] + path, false
		}
	} else if match := scpLike.FindStringSubmatch(remote); match != nil && !strings.Contains(remote, "://") {
		host, path = match[1], "/"+strings.TrimRight(match[2], "/")
	} else {
		return strings.TrimPrefix(remote, "file://"), false
	}
	host = hostedBySSH.ReplaceAllString(strings.ToLower(host), "$1")
	return "https://" + host + path, !strings.Contains(host, ".")
}

// findRepo takes the repository from the remote, or says why it cannot.
func (s Starter) findRepo(ctx context.Context, plan *Plan) (whyNot string) {
	name, remote := s.Checkout.Remote(ctx)
	url, alias := webRemote(remote)
	switch {
	case remote == "":
		return "the checkout has no remote"
	case alias:
		return "the remote " + name + " names an SSH alias, not a host"
	case !strings.Contains(url, "://") && !filepath.IsAbs(url):
		url = filepath.Join(s.Checkout.Root, url)
	}
	plan.Repo.settle(url, "the remote "+name)
	return ""
}

// hidesItsForge is true for a URL that the config takes for GitLab's only for want of a sign.
func hidesItsForge(repo string) bool {
	match := withScheme.FindStringSubmatch(repo)
	return match != nil && config.ForgeAt(match[2]) == config.ForgeGitLab && !strings.Contains(match[2], "gitlab")
}

// findForge settles the forge where the host's name would mislead.
func (s Starter) findForge(plan *Plan) {
	switch repo := plan.Repo.Text; {
	case strings.HasPrefix(repo, "https://bitbucket."):
		plan.Forge.settle("local", "Bitbucket, whose pull requests autofixd cannot open")
	case hidesItsForge(repo):
		for _, sign := range []struct{ file, forge string }{
			{".gitlab-ci.yml", "gitlab"}, {".forgejo", "gitea"}, {".gitea", "gitea"},
		} {
			if _, err := os.Stat(filepath.Join(s.Checkout.Root, sign.file)); err == nil {
				plan.Forge.settle(sign.forge, sign.file)
			}
		}
	}
}
