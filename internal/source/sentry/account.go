package sentry

import (
	"context"
	"net/url"
	"strings"

	"autofixd/internal/source"
)

// Organizations lists those that the token sees. It needs no Org or Project in the settings.
func (c *Client) Organizations(ctx context.Context) ([]source.Named, error) {
	if err := c.checkToken(); err != nil {
		return nil, err
	}
	return c.listNamed(ctx, c.apiRoot()+"organizations/")
}

// Projects lists those of the organisation. It needs no Project in the settings.
func (c *Client) Projects(ctx context.Context) ([]source.Named, error) {
	org, err := c.findOrganization(ctx)
	if err != nil {
		return nil, err
	}
	return c.listNamed(ctx, org.endpoint("projects/"))
}

// Scopes returns the token's scopes, or nothing where the server does not tell.
func (c *Client) Scopes(ctx context.Context) []string {
	index, _, _ := getJSON[struct{ Auth struct{ Scopes []string } }](ctx, c, call{address: c.apiRoot()})
	return index.Auth.Scopes
}

func (c *Client) apiRoot() string {
	return strings.TrimSuffix(strings.TrimRight(c.settings.URL, "/"), "/api/0") + "/api/0/"
}

func (c *Client) listNamed(ctx context.Context, address string) ([]source.Named, error) {
	type listed struct{ ID, Slug text }
	var all []source.Named
	_, err := eachPage(ctx, c, call{address: address, query: url.Values{}, scope: scopeOrg}, func(page []listed) bool {
		for _, one := range page {
			if slugPattern.MatchString(string(one.Slug)) {
				all = append(all, source.Named{ID: string(one.ID), Slug: string(one.Slug)})
			}
		}
		return true
	})
	return all, err
}
