package redact

import (
	"regexp"
	"strings"
)

// phrases name a value without the joint that a label has: PostgreSQL's and
// MySQL's constraint errors, a form's part, and a command's flag.
var phrases = []*regexp.Regexp{
	regexp.MustCompile(`Key \((?P<names>[\w", ]+)\)=\((?P<value>.*?)(?m:\) [a-z]|\)?$)`),
	regexp.MustCompile(`Duplicate entry '(?P<value>[^\n]{1,256}?)' for key '(?P<names>[\w.]+)'`),
	regexp.MustCompile(`form-data; name="(?P<names>[\w.\[\]-]+)"\r?\n\r?\n(?P<value>[^\r\n]+)`),
	regexp.MustCompile(`--(?P<names>\w[\w-]*)["'], ?["'](?P<value>[^"'\n-][^"'\n]*)`),
	// The digit tells a value from prose: "--token is required".
	regexp.MustCompile(`--(?P<names>\w[\w-]*) (?P<value>(?:\w[^\s"']*)?\d[^\s"']*)`),
}

func findPhrased(text string) []span {
	var spans []span
	for _, phrase := range phrases {
		names, value := 2*phrase.SubexpIndex("names"), 2*phrase.SubexpIndex("value")
		for _, match := range phrase.FindAllStringSubmatchIndex(text, -1) {
			for name := range strings.SplitSeq(text[match[names]:match[names+1]], ",") {
				if meaning := meaningOf(name); meaning != ordinary {
					spans = append(spans, parts(text, span{match[value], match[value+1]}, meaning)...)
					break
				}
			}
		}
	}
	return spans
}
