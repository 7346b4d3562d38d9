package sentry

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"autofixd/internal/forge/marker"
	"autofixd/internal/job"
	"autofixd/internal/source"
	"autofixd/internal/text/clip"
)

var slugPattern = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9._-]{0,99}$`)

// project is the configured project under the names that the server gives it.
type project struct {
	// root is the server's address, and region that of the server that holds the data.
	root, region string
	host         string
	org, orgID   string
	id, slug     string
	glitchTip    bool
}

func (p *project) endpoint(path string) string {
	return p.region + "/api/0/organizations/" + p.org + "/" + path
}

// issueEndpoint names the organisation for Sentry, which routes to a region by it.
func (p *project) issueEndpoint(id, path string) string {
	if p.glitchTip {
		return p.region + "/api/0/issues/" + id + "/" + path
	}
	return p.endpoint("issues/" + id + "/" + path)
}

func (p *project) page(id string) string {
	if p.glitchTip {
		return p.root + "/" + p.org + "/issues/" + id
	}
	return p.root + "/organizations/" + p.org + "/issues/" + id + "/"
}

func (p *project) key(id string) marker.Key { return marker.Error(p.host, p.org, id) }

// locate asks the server once who the configured organisation and project are.
func (c *Client) locate(ctx context.Context) (*project, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.located != nil {
		return c.located, nil
	}
	found, err := c.findOrganization(ctx)
	if err != nil {
		return nil, err
	}
	if err := c.findProject(ctx, found); err != nil {
		return nil, err
	}
	c.located = found
	return found, nil
}

func (c *Client) findOrganization(ctx context.Context) (*project, error) {
	server, ok := source.WebAddress(c.settings.URL)
	if !ok {
		return nil, badAddress()
	}
	if !slugPattern.MatchString(c.settings.Org) {
		return nil, &job.Problem{Kind: job.Misconfigured,
			Cause:  fmt.Sprintf("sentry.org %q is not a slug or an id", c.settings.Org),
			Remedy: "Use the organisation's name as it appears in Sentry's addresses."}
	}
	if err := c.checkToken(); err != nil {
		return nil, err
	}
	root := server.Scheme + "://" + server.Host +
		strings.TrimSuffix(strings.TrimRight(server.EscapedPath(), "/"), "/api/0")
	found := &project{
		root: root, region: root, host: source.Host(server), org: strings.ToLower(c.settings.Org),
		glitchTip: c.settings.GlitchTip,
	}

	org, _, err := getJSON[struct {
		ID, Slug text
		Links    struct{ RegionURL string }
	}](ctx, c, call{address: found.endpoint(""), scope: scopeOrg})
	switch {
	case errors.Is(err, source.ErrNotFound):
		return nil, &job.Problem{Kind: job.Refused,
			Cause:  fmt.Sprintf("Sentry at %s has no organisation %q", root, c.settings.Org),
			Remedy: "Check sentry.org and sentry.url in the config; https://sentry.io serves every region."}
	case err != nil:
		return nil, err
	case !slugPattern.MatchString(string(org.Slug)):
		return nil, c.notTheAPI(nil)
	}
	found.org, found.orgID = strings.ToLower(string(org.Slug)), string(org.ID)
	// The token follows the server's word only from one part of sentry.io to another.
	if region, ok := source.WebAddress(org.Links.RegionURL); ok && found.host == source.HostedDomain &&
		source.Host(region) == source.HostedDomain {
		found.region = "https://" + region.Hostname()
	}
	return found, nil
}

// findProject fills in the project's numeric id, which older servers insist on.
func (c *Client) findProject(ctx context.Context, found *project) error {
	type listed struct{ ID, Slug text }
	var slugs []string
	request := call{address: found.endpoint("projects/"), query: url.Values{}, scope: scopeOrg}
	if found.glitchTip {
		request.scope = scopeProjects
	}
	_, err := eachPage(ctx, c, request, func(page []listed) bool {
		for _, one := range page {
			id, slug := string(one.ID), string(one.Slug)
			if idPattern.MatchString(id) && (id == c.settings.Project || strings.EqualFold(slug, c.settings.Project)) {
				found.id, found.slug = id, slug
				return false
			}
			slugs = append(slugs, slug)
		}
		return true
	})
	if err != nil || found.id != "" {
		return err
	}
	remedy := "The token sees no project there: give it access to one."
	if len(slugs) > 0 {
		remedy = fmt.Sprintf("Set sentry.project to one of: %s.", clip.Line(strings.Join(slugs, ", "), maxQuoted))
	}
	return &job.Problem{Kind: job.Refused, Remedy: remedy,
		Cause: fmt.Sprintf("the Sentry organisation %s has no project %q", found.org, c.settings.Project)}
}
