package summarize

import (
	"regexp"
	"slices"
	"strings"

	"autofixd/internal/job"
)

var (
	htmlComment = regexp.MustCompile(`(?s)<!--.*?(?:-->|$)`)
	heading     = regexp.MustCompile(`^(#{1,6})\s+(.+?)[\s#]*$|^\*\*([^*]+)\*\*:?$`)
	listItem    = regexp.MustCompile(`^(\s*)(?:[-*+]|\d+[.)])\s+(\[[ xX]?\]\s*)?(.*)$`)
	decoration  = regexp.MustCompile(`\*\*|\[([^\]]*)\]\([^)]*\)`)
	// blank is a line that only holds a place, or that would make the forge act.
	blank = regexp.MustCompile(`(?i)^(?:/\w.*|[-*_=\s]*|(?:[-*] )?(?:fix(?:es)?|closes?|resolves?):? *#.*|%\{\w+\})$`)

	asksCause  = regexp.MustCompile(`(?i)\b(?:why|motivation|cause|problem|context|reason)`)
	asksChange = regexp.MustCompile(
		`(?i)^\W*(?:what|describe|(?:\w+ )?(?:description|summary|overview|solution)|(?:proposed )?changes?\b)`)
	asksTests = regexp.MustCompile(`(?i)\b(?:test|verif|validat)`)
	asksOther = regexp.MustCompile(`(?i)\b(?:type|kind|checklist|additional|other)`)
)

// filled is a repository's template with the cause and the change under the headings that ask
// for them. Its lines are written anew, so that no quick action, mention or tick in it has effect.
func (w Writer) filled(template string, verdict job.Verdict, cause, change page) (body page) {
	lines := strings.Split(htmlComment.ReplaceAllString(template, ""), "\n")
	place := func(asks *regexp.Regexp) int {
		return slices.IndexFunc(lines, func(line string) bool {
			_, title := headingOf(line)
			return asks.MatchString(title) && !asksOther.MatchString(title)
		})
	}
	changeAt, causeAt, testsAt := place(asksChange), place(asksCause), place(asksTests)
	switch {
	case causeAt < 0 && changeAt >= 0:
		causeAt = changeAt
	case causeAt < 0:
		body.section("Cause", cause...)
	}
	if changeAt < 0 {
		body.section("Change", change...)
	}
	var block []string
	for i, line := range lines {
		if text := w.templateLine(line, verdict); text != "" {
			block = append(block, text)
		}
		if marks, _ := headingOf(line); marks != "" || strings.TrimSpace(line) == "" || i == len(lines)-1 {
			body.add(strings.Join(block, "\n"))
			block = nil
		}
		if i == causeAt {
			body.add(cause...)
		}
		if i == changeAt {
			body.add(change...)
		}
		if i == testsAt {
			body.add("What autofixd ran is under Evidence, below.")
		}
	}
	return body
}

func headingOf(line string) (marks, title string) {
	switch match := heading.FindStringSubmatch(strings.TrimSpace(line)); {
	case match == nil:
		return "", ""
	case match[1] == "":
		return "###", match[3]
	default:
		return match[1], match[2]
	}
}

func (w Writer) templateLine(line string, verdict job.Verdict) string {
	plain := func(text string) string { return w.line(decoration.ReplaceAllString(text, "$1")) }
	marks, title := headingOf(line)
	switch item := listItem.FindStringSubmatch(line); {
	case blank.MatchString(strings.TrimSpace(line)):
		return ""
	case marks != "":
		return marks + " " + plain(title)
	case item == nil:
		return plain(line)
	case item[2] == "":
		return item[1] + "- " + plain(item[3])
	case checked(item[3], verdict):
		return item[1] + "- [x] " + plain(item[3])
	default:
		return item[1] + "- [ ] " + plain(item[3])
	}
}

var (
	letters = regexp.MustCompile(`[\pL\d]+`)
	// claim is the verb without which a box, such as "Tests", only names a kind of change.
	claim = regexp.MustCompile(`(?i)\b(?:add(?:ed)?|include[ds]|written|wrote|pass\w*|run|ran)\b`)
	// testedWords are all the words that a box may have for a proof to vouch for it.
	testedWords = strings.Fields(`i ve have has been added add included includes written wrote new and existing all the a
		my this that prove proves cover covers covering fix is are effective or feature works unit automated test tests
		suite pass passes passing passed run ran locally with for change changes if where as applicable needed necessary
		appropriate lint linter linting`)
)

// checked is true only of a box that says no more than that tests were added, or that they or the lint pass.
func checked(box string, verdict job.Verdict) bool {
	words := letters.FindAllString(strings.ToLower(box), -1)
	about := func(topic string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(word, topic) })
	}
	linted := slices.ContainsFunc(verdict.Evidence.Checks, func(check job.Check) bool {
		return check.Name == "lint" && check.After == job.StatusPassed
	})
	green := verdict.Evidence.SuiteAfter == nil || verdict.Evidence.SuiteAfter.Failed == 0
	known := about("test") && !about("lint") || about("lint") && linted
	return verdict.Proven && green && known && claim.MatchString(box) &&
		!slices.ContainsFunc(words, func(word string) bool { return !slices.Contains(testedWords, word) })
}

var tick = regexp.MustCompile(`(?m)^(\s*- )\[x\] (.*)$`)

// untick takes back the ticks that a proof had vouched for, once a revision's verdict no longer does.
func untick(body string, verdict job.Verdict) string {
	proven := job.Verdict{Proven: true}
	proven.Evidence.Checks = []job.Check{{Name: "lint", After: job.StatusPassed}}
	return tick.ReplaceAllStringFunc(body, func(line string) string {
		if box := tick.FindStringSubmatch(line); checked(box[2], proven) && !verdict.Proven {
			return box[1] + "[ ] " + box[2]
		}
		return line
	})
}
