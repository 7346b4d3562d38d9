package prompts

import (
	"regexp"
	"strings"
	"text/template"

	"autofixd/internal/text/clip"
)

func functions() template.FuncMap {
	return template.FuncMap{
		"add":  func(a, b int) int { return a + b },
		"join": strings.Join,
		"clip": func(limit int, text string) string { return clip.Middle(text, limit) },
		"line": func(limit int, text string) string { return clip.Line(text, limit) },
		"data": data,
	}
}

// data wraps a stranger's text in a tag that the text cannot close.
func data(tag, text string) string {
	const blanks = `[\s\v\pZ\p{Cf}]*`
	text = regexp.MustCompile(`(?i)<(`+blanks+`/`+blanks+regexp.QuoteMeta(tag)+`\b)`).ReplaceAllString(text, `<\${1}`)
	return "<" + tag + ">\n" + strings.Trim(text, "\n") + "\n</" + tag + ">"
}
