package config

import (
	"cmp"
	"fmt"
	"net/url"
	"regexp"
	"strings"
)

var (
	sshURL     = regexp.MustCompile(`^(?:git\+)?(?:ssh|git)://(?:[^/]*@)?([\w.-]+)(?::\d+)?/([\w./~-]+)$`)
	scpAddress = regexp.MustCompile(`^(?:[\w.-]+@)?([\w.-]{2,}):/?([\w.~-][\w./~-]*)$`)
	// hostFirst is a URL that lost its scheme, and would otherwise pass for a path.
	hostFirst = regexp.MustCompile(`^(?:[^/]*@|[\w-]+(?:\.[\w-]+)*\.(?:com|org|net|io|dev)/)`)
)

// setRepo settles the repository and what follows from it: the forge and its token.
func (c *Config) setRepo(project *Project, at place, keys projectKeys) error {
	repo, host, fault := c.parseRepo(string(keys.Repo))
	if fault != nil {
		return at.at("repo").fail(fault.cause, fault.remedy)
	}
	project.Repo, project.Forge, project.TokenEnv = repo, Forge(keys.Forge), string(keys.TokenEnv)
	switch other := otherForge(host); {
	case host == "" && project.Forge == ForgeGitLab:
		return at.at("forge").fail("is gitlab, but repo is a path", "Set repo to the project's HTTPS URL, or remove forge.")
	case host == "":
		project.Forge = ForgeLocal
	case project.Forge == "" && other != "":
		return at.at("repo").fail(fmt.Sprintf("is on %s, which is not supported yet", other),
			"Today GitLab works, and so does forge: local, which pushes the branch with the token that token_env names and writes the issue and merge request as files.")
	case project.Forge != ForgeLocal:
		project.Forge, project.TokenEnv = ForgeGitLab, cmp.Or(project.TokenEnv, gitLabTokenEnv)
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
			return "", "", &fault{"is a file URL with no absolute path", "Write file:///srv/shop.git with three slashes, or a plain path."}
		}
		return c.absolute(parsed.Path), "", nil
	}
	if !strings.Contains(text, "://") && !hostFirst.MatchString(text) {
		return c.absolute(text), "", nil
	}
	var web address
	if fault := web.set(text); fault != nil {
		return "", "", fault
	}
	repo, _, _ = strings.Cut(string(web), "/-/") // GitLab's pages, as copied from a browser
	parsed, err := url.Parse(repo)
	if err != nil || parsed.Path == "" {
		return "", "", &fault{"names a server but no repository", "Write the URL that git clones, such as https://gitlab.com/acme/shop.git."}
	}
	return repo, parsed.Hostname(), nil
}

// otherForge names the forge that a host's name gives away, unless it is GitLab.
func otherForge(host string) string {
	switch label, _, _ := strings.Cut(host, "."); {
	case label == "github" || host == "www.github.com" || strings.HasSuffix(host, ".ghe.com"):
		return "GitHub"
	case label == "gitea" || label == "forgejo" || host == "codeberg.org":
		return "Gitea or Forgejo"
	case label == "bitbucket":
		return "Bitbucket"
	}
	return ""
}
