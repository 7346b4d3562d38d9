package doctor

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"autofixd/internal/job"
	"autofixd/internal/onboard/detect"
	"autofixd/internal/text/clip"
	"autofixd/internal/verify"
)

// lackingChecks notes the checks of the CI that the commands do not make.
func (s Sheet) lackingChecks(repo fs.FS, commands job.Commands) {
	checks := detect.InFreshClone(repo, path.Clean(commands.Dir)).Checks
	var lacking []string
	for _, check := range detect.Lacking(repo, checks, commands) {
		lacking = append(lacking, fmt.Sprintf("\n%s (%s)", brief(check.Line), check.From))
	}
	if len(lacking) > 0 {
		s.Warn("ci", "the config lacks checks of your CI, so a fix could be Ready here and red there:"+
			strings.Join(lacking, ""), "Add them to lint or test.")
	} else if len(checks) > 0 {
		s.OK("ci", "the config has each check of your CI that can run in the sandbox")
	}
}

// rewriting matches the flags by which a linter mends what it finds, and the formatters that do so unasked.
var rewriting = regexp.MustCompile(
	`(?m)\s(?:--(?:fix|write|apply|apply-unsafe|auto-?correct(?:-all)?|in-place)(?:=true)?|` +
		`(?:gofmt|gofumpt|goimports|prettier|shfmt)\b.* -w|rubocop\b.* -[aA]|go fmt|spotless:?[aA]pply)(?:$|[\s)"'])`)

// rewritingLint warns of a lint command that has changed the files named, or is told to change any.
func (s Sheet) rewritingLint(repo fs.FS, commands job.Commands, changed []string) {
	const remedy = "It passes on a fault that it can mend, and its changes are kept out of the fix. " +
		"Use a form that only checks, such as --check, or leave out --fix."
	if len(changed) > 0 {
		s.Warn("lint", "the lint command rewrites "+list(changed), remedy)
		return
	}
	for line := range strings.Lines(detect.WithScripts(repo, commands.Dir, commands.Lint)) {
		if rewriting.MatchString(" " + line) {
			s.Warn("lint", "the lint command would rewrite files, since it runs "+brief(line), remedy)
			return
		}
	}
}

// manySkips warns when a tenth of the tests skip. A few are usual.
func (s Sheet) manySkips(run verify.BaseRun) {
	const fewest, shown = 3, 4
	if run.Tally == nil {
		return
	}
	skipped, all := run.Tally.Skipped, run.Tally.Skipped+run.Tally.Passed+run.Tally.Failed
	if skipped < fewest || skipped*10 < all {
		return
	}
	text := fmt.Sprintf("%d of %d tests skip, and so guard nothing", skipped, all)
	remedy := "Give them what they lack in setup, services or env."
	reasons, units := map[string]int{}, map[string]int{}
	for _, test := range run.Skipped {
		if reason := strings.TrimSpace(sourceLine.ReplaceAllString(test.Output, "")); reason != "" {
			reasons[reason]++
		} else {
			units[test.Unit]++
		}
	}
	var causes []string
	for _, reason := range commonest(reasons) {
		causes = append(causes, fmt.Sprintf("%d: %s", reasons[reason], clip.Line(reason, 120)))
	}
	if len(causes) > 0 {
		text += "\n" + strings.Join(causes[:min(shown, len(causes))], "\n")
	}
	if len(units) > 0 {
		text += "\nwith no reason given, in " + list(commonest(units))
	}
	if lacks := seemToLack(strings.Join(causes, "\n")); len(lacks) > 0 {
		remedy = "They seem to lack " + list(lacks) +
			". A server belongs in services, a variable in env and a program in setup."
	}
	s.Warn("skips", text, remedy)
}

var (
	// sourceLine starts a reason in Go, and would make each one differ.
	sourceLine = regexp.MustCompile(`^\s*\S+\.go:\d+: `)
	lacked     = regexp.MustCompile(`\b[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+\b|(?i:\b(?:postgres(?:ql)?|mysql|mariadb|` +
		`redis|mongodb|elasticsearch|rabbitmq|kafka|memcached|docker|chrome|chromium|firefox|network|internet)\b)|` +
		`(?:could not import|No module named) '([\w.]+)'`)
)

// seemToLack picks the variables, servers and modules out of reasons for skipping.
func seemToLack(reasons string) (names []string) {
	for _, match := range lacked.FindAllStringSubmatch(reasons, -1) {
		name := cmp.Or(match[1], match[0])
		if !slices.ContainsFunc(names, func(known string) bool { return strings.EqualFold(known, name) }) {
			names = append(names, name)
		}
	}
	return names
}

func commonest(counts map[string]int) []string {
	return slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b))
	})
}
