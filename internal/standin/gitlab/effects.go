package gitlab

import (
	"bytes"
	"html"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	markup "github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"
)

// Effects is what GitLab finds in a text. Where it is unclear what a real server
// does, the reading that finds more is taken.
type Effects struct {
	QuickActions []string
	Mentions     []string
	// References are to issues, merge requests and epics, which each get a note.
	References []string
	Closes     []string
	SkipsCI    []string
	// Images are the addresses that a browser would load unasked.
	Images []string
}

const issueReference = `(?:[\w.-]+(?:/[\w.-]+)*)?#\d+|GL-\d+|\[issue:[\w./-]*\d+\]|https?://[^\s)]+/issues/\d+`

var (
	commandLine = regexp.MustCompile(`(?i)^/[a-z_]+(?: .*)?\s*$`)
	mention     = regexp.MustCompile(`(?:^|\W)(@\w[\w./-]*)`)
	reference   = regexp.MustCompile(issueReference + `|[!&]\d+|https?://[^\s)]+/merge_requests/\d+`)
	closable    = regexp.MustCompile(issueReference + `|[A-Z][A-Z0-9_]+(?:-[A-Z0-9_]+)+`)
	closing     = regexp.MustCompile(
		`\b(?:[Cc]los(?:e[sd]?|ing)|[Ff]ix(?:e[sd]|ing)?|[Rr]esolv(?:e[sd]?|ing)|[Ii]mplement(?:s|ed|ing)?):? +` +
			`((?:(?:issues? +)?(?:` + closable.String() + `)(?: *,? +and +| *,? *)?)+)`)
	skipCI = regexp.MustCompile(`(?i)\[(?:ci[ _-]skip|skip[ _-]ci)\]`)

	sheltered = regexp.MustCompile(`(?is)<pre\b.*?</pre>|<code\b.*?</code>|<a\b.*?</a>|<style\b.*?</style>|<!--.*?-->`)
	tag       = regexp.MustCompile(`<[^>]*>`)
	loaded    = regexp.MustCompile(
		`(?i)<(?:img|video|audio|source|iframe)\b[^>]*?\bsrc(?:set)?\s*=\s*["']?((?:https?:)?//[^\s"'>]+)`)
)

// ReadTitle returns the effects of text that is not Markdown: a title or a commit message.
func ReadTitle(title string) Effects {
	return Effects{
		Mentions: firstGroups(mention, title), References: reference.FindAllString(title, -1),
		Closes: closings(title), SkipsCI: skipCI.FindAllString(title, -1),
	}
}

// Read returns the effects of a description or a note.
func Read(markdown string) Effects {
	source := []byte(stored(markdown))
	converter := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(markup.WithUnsafe()))
	document := converter.Parser().Parse(text.NewReader(source))
	var page bytes.Buffer
	_ = converter.Renderer().Render(&page, source, document) // a buffer takes every write
	words := html.UnescapeString(tag.ReplaceAllString(sheltered.ReplaceAllString(page.String(), " "), " "))

	commands := slices.Concat(paragraphCommands(document, source), oldServerCommands(string(source)))
	slices.Sort(commands)
	return Effects{
		QuickActions: slices.Compact(commands),
		Mentions:     firstGroups(mention, words), References: reference.FindAllString(words, -1),
		Closes: closings(string(source)), SkipsCI: skipCI.FindAllString(string(source), -1),
		Images: firstGroups(loaded, page.String()),
	}
}

// paragraphCommands finds commands in column 0 of top-level paragraphs.
func paragraphCommands(document ast.Node, source []byte) []string {
	var commands []string
	for block := document.FirstChild(); block != nil; block = block.NextSibling() {
		if block.Kind() != ast.KindParagraph {
			continue
		}
		for _, line := range block.Lines().Sliced(0, block.Lines().Len()) {
			if (line.Start == 0 || source[line.Start-1] == '\n') && commandLine.Match(line.Value(source)) {
				commands = append(commands, strings.TrimSpace(string(line.Value(source))))
			}
		}
	}
	return commands
}

// oldServerCommands knows one shelter: from backticks in column 0 to a line of
// exactly three. A fence that does not end so is none.
func oldServerCommands(source string) []string {
	var commands []string
	lines := strings.Split(source, "\n")
	for i := 0; i < len(lines); i++ {
		if strings.HasPrefix(lines[i], "```") {
			i += slices.Index(lines[i+1:], "```") + 1
		} else if commandLine.MatchString(lines[i]) {
			commands = append(commands, strings.TrimSpace(lines[i]))
		}
	}
	return commands
}

// closings reads the raw text, code included. Its tracker keys take in Sentry's short ids.
func closings(raw string) []string {
	var references []string
	for _, run := range firstGroups(closing, raw) {
		references = append(references, closable.FindAllString(run, -1)...)
	}
	return references
}

func firstGroups(pattern *regexp.Regexp, in string) []string {
	var groups []string
	for _, match := range pattern.FindAllStringSubmatch(in, -1) {
		groups = append(groups, match[1])
	}
	return groups
}
