package config

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // a slim image has no zone files

	"github.com/bmatcuk/doublestar/v4"

	"autofixd/internal/job"
	"autofixd/internal/system/remote"
	"autofixd/internal/text/clip"
)

// fault is what is wrong with a value. Its cause follows the key's name.
type fault struct {
	cause, remedy string
}

func isNot(text, what, remedy string) *fault {
	return &fault{fmt.Sprintf("is %s, which is not %s", quote(text), what), remedy}
}

func quote(text string) string { return strconv.Quote(clip.Line(text, 80)) }

func filled(text string) (string, *fault) {
	if text == "" {
		return "", &fault{"is empty", "Give it a value, or remove it."}
	}
	return text, nil
}

func count(text string) (int, *fault) {
	number, err := strconv.ParseUint(strings.ReplaceAll(text, "_", ""), 10, 31)
	if err != nil {
		return 0, isNot(text, "a whole number of 0 or more", "Write digits only.")
	}
	return int(number), nil
}

func positive(text string) (int, *fault) {
	number, fault := count(text)
	if fault != nil || number == 0 {
		return 0, isNot(text, "a whole number of 1 or more",
			"Write digits only; for no practical limit, write a large number.")
	}
	return number, nil
}

const day = 24 * time.Hour

var daysFirst = regexp.MustCompile(`^(\d{1,5})d(.*)$`)

func duration(text string) (time.Duration, *fault) {
	const remedy = "Write a number with s, m, h or d after it, such as 45s, 10m, 1h30m or 90d."
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		return 0, &fault{fmt.Sprintf("is %s, which has no unit", quote(text)), remedy}
	}
	days, rest := 0, strings.ReplaceAll(text, " ", "")
	if match := daysFirst.FindStringSubmatch(rest); match != nil {
		days, _ = strconv.Atoi(match[1])
		rest = "0s" + match[2]
	}
	length, err := time.ParseDuration(rest)
	length += time.Duration(days) * day
	if err != nil || length <= 0 {
		return 0, isNot(text, "a length of time above zero", remedy)
	}
	return length, nil
}

var decimal = regexp.MustCompile(`^\$?(\d{1,8}(\.\d{0,10})?|\.\d{1,10})$`)

func price(text string) (float64, *fault) {
	if !decimal.MatchString(text) {
		return 0, isNot(text, "an amount of dollars", "Write a plain number with a point for decimals, such as 2.50.")
	}
	amount, _ := strconv.ParseFloat(strings.TrimPrefix(text, "$"), 64)
	return amount, nil
}

func dollars(text string) (job.Money, *fault) {
	amount, fault := price(text)
	if text != "none" && (fault != nil || amount == 0) {
		return 0, isNot(text, "an amount of dollars above zero", "Write a number such as 2.50, or none for no cap.")
	}
	return job.Dollars(amount), nil
}

func timezone(text string) (*time.Location, *fault) {
	if strings.EqualFold(text, "UTC") {
		text = "UTC"
	}
	location, err := time.LoadLocation(text)
	if err != nil {
		return nil, isNot(text, "a known time zone",
			"Use a name from the IANA list with its capitals, such as UTC, Europe/Berlin or America/New_York.")
	}
	return location, nil
}

// address is a web URL with no trailing slash. It is never quoted, since it
// may hold a password.
func address(text string) (string, *fault) {
	if _, rest, _ := strings.Cut(text, "://"); strings.Contains(rest, "@") {
		return "", &fault{"holds a user name, password or key", "Remove the part up to the @. " + whereSecretsGo}
	}
	parsed, ok := remote.WebAddress(text)
	if !ok || strings.ContainsAny(text, " \t\n") {
		return "", &fault{"is not a web address", "Write it in full, starting with https://."}
	}
	if strings.ContainsAny(text, "?#") {
		return "", &fault{"has a part that starts with ? or #", "Remove that part."}
	}
	parsed.Host = strings.ToLower(parsed.Host)
	return strings.TrimRight(parsed.String(), "/"), nil
}

var variableName = regexp.MustCompile(`^[A-Z_][A-Z0-9_]*$`)

// variable names a secret. Capitals are demanded so that a token pasted in
// its place is noticed, and it is never quoted for the same reason.
func variable(text string) (string, *fault) {
	if !variableName.MatchString(text) {
		return "", &fault{"is not the name of a variable",
			"Write only the name, in capitals and with no $, such as SHOP_TOKEN. " + whereSecretsGo}
	}
	return text, nil
}

var plainName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,99}$`)

func folderName(text string) (string, *fault) {
	if !plainName.MatchString(text) {
		return "", isNot(text, "safe as the name of a folder",
			"Use up to 100 ASCII letters, digits, dots, hyphens and underscores, with a letter or digit first.")
	}
	return text, nil
}

var slugShape = regexp.MustCompile(`^[\w-]+$`)

func slug(text string) (string, *fault) {
	if !slugShape.MatchString(text) {
		return "", &fault{"is not a slug", "Use the short name that Sentry's URLs show, such as my-shop."}
	}
	return text, nil
}

// innerPath is a clean path inside the repository, and empty for its root.
func innerPath(text string) (string, *fault) {
	clean := path.Clean(text)
	if leaves(clean) || strings.Contains(text, `\`) {
		return "", isNot(text, "a path inside the repository",
			"Write it from the repository's root with forward slashes, such as services/api.")
	}
	if clean == "." {
		clean = ""
	}
	return clean, nil
}

func leaves(name string) bool {
	return path.IsAbs(name) || slices.Contains(strings.Split(name, "/"), "..")
}

func glob(text string) (string, *fault) {
	pattern := strings.TrimPrefix(text, "./")
	if strings.HasSuffix(pattern, "/") {
		pattern += "**"
	}
	if pattern == "" || leaves(pattern) || strings.HasPrefix(pattern, "!") || !doublestar.ValidatePattern(pattern) {
		return "", isNot(text, "a glob of paths inside the repository",
			`Write one such as "reports/**/*.xml": no leading / or !, no .., and every [ and { closed.`)
	}
	return pattern, nil
}

// signature is a part of a commit's author line.
func signature(text string) (string, *fault) {
	if text == "" || strings.ContainsAny(text, "<>\n\x00") {
		return "", isNot(text, "something that git takes for an author", "Write one line with no < or >.")
	}
	return text, nil
}

func toggle(text string) (bool, *fault) {
	on := strings.EqualFold(text, "true")
	if !on && !strings.EqualFold(text, "false") {
		return false, isNot(text, "true or false", "Write one of the two.")
	}
	return on, nil
}

func anyText(text string) (string, *fault) { return text, nil }

func oneOf(choices []string, text string) (string, *fault) {
	if !slices.Contains(choices, text) {
		return "", &fault{"cannot be " + quote(text), "Write " + strings.Join(choices, " or ") + "."}
	}
	return text, nil
}
