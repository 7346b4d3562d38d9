package config

import (
	"cmp"
	"fmt"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
	"unicode/utf8"
)

const gitLabTokenEnv = "GITLAB_TOKEN"

var (
	sshURL     = regexp.MustCompile(`^(?:git\+)?(?:ssh|git)://(?:[^/]*@)?([\w.-]+)(?::\d+)?/([\w./~-]+)$`)
	scpAddress = regexp.MustCompile(`^(?:[\w.-]+@)?([\w.-]{2,}):/?([\w.~-][\w./~-]*)$`)
	// hostFirst is a URL that lost its scheme, and would otherwise pass for a path.
	hostFirst = regexp.MustCompile(`^(?:[^/]*@|[\w-]+(?:\.[\w-]+)*\.(?:com|org|net|io|dev)/)`)
)

// setRepo settles the repository and what follows from it: the forge and its token.
func (c *Config) setRepo(project *Project, at place) error {
	repo, host, fault := c.parseRepo(project.Repo)
	if fault != nil {
		return at.at("repo").fail(fault.cause, fault.remedy)
	}
	project.Repo = repo
	project.ForgeDir = cmp.Or(project.ForgeDir, filepath.Join(c.DataDir, "forge", project.Name))
	switch {
	case host == "" && project.Forge != "" && project.Forge != ForgeLocal:
		return at.at("forge").fail(fmt.Sprintf("is %s, but repo is a path", project.Forge),
			"Set repo to the project's HTTPS URL, or remove forge.")
	case host == "":
		project.Forge = ForgeLocal
	case project.Forge == "" && strings.HasPrefix(host, "bitbucket."):
		return at.at("repo").fail("is on Bitbucket, which is not supported",
			"GitLab, GitHub and Gitea work, and so does forge: local, which pushes the branch with the token "+
				"that token_env names and writes the issue and merge request as files.")
	case project.Forge != ForgeLocal:
		project.Forge = cmp.Or(project.Forge, ForgeAt(host))
		project.TokenEnv = cmp.Or(project.TokenEnv, project.Forge.TokenEnv())
		// GitLab redirects a URL without the suffix, and tokens follow no redirect.
		project.Repo = strings.TrimSuffix(repo, ".git") + ".git"
	}
	return nil
}

// parseRepo returns a URL and its host, or an absolute path and no host.
func (c *Config) parseRepo(text string) (repo, host string, _ *fault) {
	for _, ssh := range []*regexp.Regexp{sshURL, scpAddress} {
		if match := ssh.FindStringSubmatch(text); match != nil {
			return "", "", &fault{"is an SSH or git address, and autofixd reaches a repository over HTTPS with a token",
				fmt.Sprintf("Write https://%s/%s instead.", match[1], match[2])}
		}
	}
	if parsed, err := url.Parse(text); err == nil && parsed.Scheme == "file" {
		if parsed.Path == "" || (parsed.Host != "" && parsed.Host != "localhost") {
			return "", "", &fault{"is a file URL with no absolute path",
				"Write file:///srv/shop.git with three slashes, or a plain path."}
		}
		return c.absolute(parsed.Path), "", nil
	}
	if !strings.Contains(text, "://") && !hostFirst.MatchString(text) {
		return c.absolute(text), "", nil
	}
	web, wrong := address(text)
	if wrong != nil {
		return "", "", wrong
	}
	repo, _, _ = strings.Cut(web, "/-/") // GitLab's pages, as copied from a browser
	parsed, err := url.Parse(repo)
	if err != nil || parsed.Path == "" {
		return "", "", &fault{"names a server but no repository",
			"Write the URL that git clones, such as https://gitlab.com/acme/shop.git."}
	}
	return repo, parsed.Hostname(), nil
}

// ForgeAt returns the forge that a host's name gives away, and else GitLab.
func ForgeAt(host string) Forge {
	switch label, _, _ := strings.Cut(strings.TrimPrefix(host, "www."), "."); {
	case label == "github" || strings.HasSuffix(host, ".ghe.com"):
		return ForgeGitHub
	case label == "gitea" || label == "forgejo" || host == "codeberg.org":
		return ForgeGitea
	}
	return ForgeGitLab
}

// TokenEnv is the usual variable of the forge's token, and empty for the local one.
func (f Forge) TokenEnv() string {
	return map[Forge]string{ForgeGitLab: gitLabTokenEnv, ForgeGitHub: "GITHUB_TOKEN", ForgeGitea: "GITEA_TOKEN"}[f]
}

var usernameShape = regexp.MustCompile(`^@?(\w[\w.-]*)$`)

// username is an account on a forge, without its @.
func username(text string) (string, *fault) {
	match := usernameShape.FindStringSubmatch(text)
	if match == nil {
		return "", isNot(text, "a user name", "Write one person's name on the forge, not a team or an e-mail address.")
	}
	return match[1], nil
}

const longestLabel = 50

// label is one that every forge takes: GitLab splits at commas, and
// GitHub has the least room.
func label(text string) (string, *fault) {
	if text == "" || strings.ContainsAny(text, ",\n") || utf8.RuneCountInString(text) > longestLabel {
		return "", isNot(text, "a label",
			fmt.Sprintf("Write up to %d characters with no comma, and one label to an item.", longestLabel))
	}
	return text, nil
}
