package sentry

import (
	"context"
	"regexp"
	"strings"
)

// maxPages ends a list whose server never says that it is over.
const maxPages = 400

// eachPage hands visit the pages of a list until it returns false, and reports
// whether pages were left unread. It sets the cursor in request's query and
// never follows the header's own URL, which could send the token anywhere.
func eachPage[T any](ctx context.Context, c *Client, request call, visit func([]T) bool) (unread bool, err error) {
	followed := map[string]bool{}
	for range maxPages {
		page, next, err := getJSON[[]T](ctx, c, request)
		if err != nil {
			return false, err
		}
		if !visit(page) || next == "" || followed[next] {
			return next != "", nil
		}
		followed[next] = true
		request.query.Set("cursor", next)
	}
	return true, nil
}

// A link's URL and its quoted values may hold commas and semicolons, so the
// header is matched and not split.
const attributeSyntax = `\s*;\s*([\w-]+)\s*=\s*(?:"([^"]*)"|([^\s;,"]*))`

var (
	linkPattern      = regexp.MustCompile(`<[^>]*>((?:` + attributeSyntax + `)*)`)
	attributePattern = regexp.MustCompile(attributeSyntax)
)

// nextCursor reads Link headers. Sentry sends a next link even on the last
// page; only results="true" says that there is more.
func nextCursor(headers []string) string {
	for _, link := range linkPattern.FindAllStringSubmatch(strings.Join(headers, ","), -1) {
		attributes := map[string]string{}
		for _, attribute := range attributePattern.FindAllStringSubmatch(link[1], -1) {
			attributes[strings.ToLower(attribute[1])] = attribute[2] + attribute[3]
		}
		if attributes["rel"] == "next" && attributes["results"] == "true" {
			return attributes["cursor"]
		}
	}
	return ""
}
