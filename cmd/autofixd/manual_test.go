package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"autofixd/internal/testenv/must"
)

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	t.Parallel()
	link, unsigned := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`), regexp.MustCompile(`[^\w\n# -]`)
	for _, page := range append(must.Get(filepath.Glob("../../docs/*.md")), "../../README.md") {
		for _, match := range link.FindAllStringSubmatch(readFile(page), -1) {
			target := page
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(page), match[1])
			}
			text, err := os.ReadFile(target)
			anchors := strings.ReplaceAll(unsigned.ReplaceAllString(strings.ToLower(string(text)), ""), " ", "-")
			if err != nil || match[2] != "" && !strings.Contains(anchors, "#-"+match[2]+"\n") {
				t.Errorf("%s links to %s#%s", page, match[1], match[2])
			}
		}
	}
}
