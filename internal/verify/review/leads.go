package review

import (
	"regexp"
	"slices"
	"strings"

	"autofixd/internal/job"
	"autofixd/internal/text/linediff"
)

// mostLeads bounds each kind of lead.
const mostLeads = 5

// leads are signs of a shortcut. Good fixes show them too, so they only tell the reviewer where to look.
type leads struct {
	// CatchAlls are the files that gain a handler of every exception.
	CatchAlls []string
	// Literals are new in the code, and stand in the new lines of a test too.
	Literals []string
}

var (
	catchAll = regexp.MustCompile(`(?m)` + strings.Join([]string{
		`^\s*except\s*(?:\(?[\w, ]*\b(?:Base)?Exception\b.*)?:|\bsuppress\((?:Base)?Exception\)`, // Python
		`\bcatch\s*(?:\{|\(\s*(?:[\w$]+\s*(?::\s*(?:any|unknown))?|\.\.\.)\s*\))|\.catch\(`,      // JavaScript, C++
		`\bcatch\s*\(.*\b(?:Exception|RuntimeException|Throwable)\b`,                             // Java, C#, PHP
		`\brescue\s*(?:$|=>|nil\b|(?:StandardError|Exception)\b)`,                                // Ruby
		`\brecover\(\)|\bcatch_unwind\(`,                                                         // Go, Rust
	}, "|"))
	// literal captures a string's text, or a number.
	literal = regexp.MustCompile(`"((?:\\.|[^"\\\n])*)"|'((?:\\.|[^'\\\n])*)'|` + "`([^`\n]*)`" + `|\b(\d[\d.]*)\b`)
)

// shortestLiteral leaves out what any two files share, such as 0 and ",".
const shortestLiteral = 3

func (r Reviewer) leads(change job.Change) (found leads) {
	var inCode, inTests []string
	for _, file := range change.Files {
		before, after := r.text(file, file.Before), r.text(file, file.After)
		added := linediff.Added(before, after)
		if r.Bench.IsTestFile(file.Path) {
			inTests = append(inTests, literalsIn(added)...)
			continue
		}
		if len(catchAll.FindAllString(after, -1)) > len(catchAll.FindAllString(before, -1)) {
			found.CatchAlls = append(found.CatchAlls, file.Path)
		}
		old := literalsIn(before)
		for _, text := range literalsIn(added) {
			if !slices.Contains(old, text) && !slices.Contains(inCode, text) {
				inCode = append(inCode, text)
			}
		}
	}
	found.Literals = slices.DeleteFunc(inCode, func(text string) bool { return !slices.Contains(inTests, text) })
	found.Literals = found.Literals[:min(len(found.Literals), mostLeads)]
	found.CatchAlls = found.CatchAlls[:min(len(found.CatchAlls), mostLeads)]
	return found
}

func literalsIn(source string) (texts []string) {
	for _, match := range literal.FindAllStringSubmatch(source, -1) {
		if text := strings.Join(match[1:], ""); len(text) >= shortestLiteral {
			texts = append(texts, text)
		}
	}
	return texts
}

// text is empty for a file that is absent, binary or cannot be read.
func (r Reviewer) text(file job.FileChange, version job.FileVersion) string {
	if version.Blob == "" || file.Binary {
		return ""
	}
	content, _ := r.Blobs.ReadBlob(version.Blob)
	return string(content)
}
