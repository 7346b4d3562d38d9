package inhand

import (
	"net/url"
	"regexp"
	"strings"

	"autofixd/internal/job"
)

var (
	// word is a run that may be or hold a short id, as in fix-SHOP-1-no-items.
	word    = regexp.MustCompile(`\w+(?:-\w+)+`)
	address = regexp.MustCompile(`https?://([^/\s]+)\S*?/issues/(\d+)\b`)
	// version is a package's, as in renovate/shop-1.x or shop-1.4.
	version = regexp.MustCompile(`(?:renovate|dependabot)/\S+|-\d+\.[\dx]\S*`)
	// fixLine is the rest of a line after a word that says "fixed", or after the trailer that names
	// an error. A ticket's name may stand before it.
	fixLine = regexp.MustCompile(`(?im)(?:^\W*\w+-[\w-]+\W+)?\b(?:(?:bug|hot)?fix(?:e[sd])?|close[sd]?|resolve[sd]?|sentry-issue)\b.*`)
)

// names are what a text may call errors by.
type names struct {
	// words stand between dashes.
	words []string
	// pages are a host and an id.
	pages [][2]string
}

func namedIn(text string) (found names) {
	for _, run := range word.FindAllString(version.ReplaceAllString(text, ""), -1) {
		found.words = append(found.words, "-"+run+"-")
	}
	for _, match := range address.FindAllStringSubmatch(text, -1) {
		found.pages = append(found.pages, [2]string{server(match[1]), match[2]})
	}
	return found
}

// fixedBy is namedIn for only those that a commit's message says it fixes.
func fixedBy(message string) names {
	return namedIn(strings.Join(fixLine.FindAllString(message, -1), "\n"))
}

func (n names) has(failure job.TrackedError) bool {
	for _, run := range n.words {
		at := strings.Index(strings.ToUpper(run), "-"+strings.ToUpper(failure.ShortID)+"-")
		// WEB-SHOP-1 is another project's, but fix-SHOP-1 is this one's.
		ofOther := at > 0 && run[:at] == strings.ToUpper(run[:at]) && !fixLine.MatchString(run[:at])
		if at >= 0 && !ofOther && strings.Contains(failure.ShortID, "-") {
			return true
		}
	}
	for _, page := range n.pages {
		own, err := url.Parse(failure.Permalink)
		if err == nil && page == [2]string{server(own.Host), failure.ID} {
			return true
		}
	}
	return false
}

// server takes an organisation's own host on sentry.io for sentry.io.
func server(host string) string {
	if strings.HasSuffix(host, ".sentry.io") {
		return "sentry.io"
	}
	return host
}
