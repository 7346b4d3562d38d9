package redact

import "regexp"

// phrases name a value without the joint that a field has.
var phrases = []*regexp.Regexp{
	// A form's part.
	regexp.MustCompile(`form-data; name="(?P<names>[\w.\[\]-]+)"\r?\n\r?\n(?P<value>[^\r\n]+)`),
	// A command's flag. The digit tells a value from prose: "--token is required".
	regexp.MustCompile(`--(?P<names>\w[\w-]*)["'], ?["'](?P<value>[^"'\n-][^"'\n]*)`),
	regexp.MustCompile(`--(?P<names>\w[\w-]*) (?P<value>(?:\w[^\s"']*)?\d[^\s"']*)`),
	// Mongoose, Joi, Pydantic, Spring and MySQL refuse a value.
	regexp.MustCompile(`for value "(?P<value>[^\n"]*)" (?:\(type \w+\) )?at path "(?P<names>[\w.]+)"`),
	regexp.MustCompile(`"(?P<names>[\w.]+)" with value "(?P<value>[^\n"]*)"`),
	regexp.MustCompile(`\n(?P<names>[\w.]+)\n  [^\n]*input_value=(?P<value>[^\n]*), input_type=`),
	regexp.MustCompile(`on field '(?P<names>[\w.\[\]]+)': rejected value \[(?P<value>[^\n\]]*)`),
	regexp.MustCompile(`value: '(?P<value>[^\n']*)' for column (?P<names>[\w.'\x60]+)`),
}

// keys are the values of a database's index. Its name may hold a column's anywhere, or tell nothing.
var keys = []*regexp.Regexp{
	regexp.MustCompile(`Key \((?P<names>[\w", :()]+)\)=\((?P<value>.*?)(?m:\) [a-z]|\)?$)`),
	regexp.MustCompile(`constraint "(?P<names>\w+"\s+D\w+: +Key \(\w+)\)=\((?P<value>.*?)(?m:\) [a-z]|\)?$)`),
	regexp.MustCompile(`Duplicate entry '(?P<value>[^\n]{1,256}?)' for key '(?P<names>[\w.]+)'`),
}

var generatedName = regexp.MustCompile(`(?i)(?:^|\.)(?:(?:UK|UQ|IDX|UNIQ)_?[a-z]*\d\w*|PRIMARY)$`)

func findPhrased(text string) []span {
	var spans []span
	for _, phrase := range phrases {
		eachPhrase(phrase, text, func(names string, value span) {
			spans = append(spans, value.holding(findInValue(value.of(text), meaningOf(names)))...)
		})
	}
	for _, key := range keys {
		eachPhrase(key, text, func(names string, value span) {
			switch meaning := meaningInside(names); {
			case meaning > person:
				spans = append(spans, parts(text, value, meaning)...)
			case meaning == person, generatedName.MatchString(names):
				spans = append(spans, findInRow(text, value)...)
			}
		})
	}
	return spans
}

func eachPhrase(phrase *regexp.Regexp, text string, visit func(names string, value span)) {
	names, value := 2*phrase.SubexpIndex("names"), 2*phrase.SubexpIndex("value")
	for _, match := range phrase.FindAllStringSubmatchIndex(text, -1) {
		visit(text[match[names]:match[names+1]], span{match[value], match[value+1]})
	}
}
