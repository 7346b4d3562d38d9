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

	"autofixd/internal/clip"
	"autofixd/internal/job"
	"autofixd/internal/remote"
)

// scalar is a kind of single value that checks itself as it is read.
type scalar interface {
	set(text string) *fault
}

// fault is what is wrong with a value. Its cause follows the key's name.
type fault struct {
	cause, remedy string
}

func isNot(text, what, remedy string) *fault {
	return &fault{fmt.Sprintf("is %s, which is not %s", quote(text), what), remedy}
}

func quote(text string) string { return strconv.Quote(clip.Line(text, 80)) }

type filled string

func (f *filled) set(text string) *fault {
	if text == "" {
		return &fault{"is empty", "Give it a value, or remove it."}
	}
	*f = filled(text)
	return nil
}

type count int

func (c *count) set(text string) *fault {
	number, err := strconv.ParseUint(strings.ReplaceAll(text, "_", ""), 10, 31)
	if err != nil {
		return isNot(text, "a whole number of 0 or more", "Write digits only.")
	}
	*c = count(number)
	return nil
}

type positive int

func (p *positive) set(text string) *fault {
	if (*count)(p).set(text) != nil || *p == 0 {
		return isNot(text, "a whole number of 1 or more", "Write digits only; for no practical limit, write a large number.")
	}
	return nil
}

const day = 24 * time.Hour

type duration time.Duration

var daysFirst = regexp.MustCompile(`^(\d{1,5})d(.*)$`)

func (d *duration) set(text string) *fault {
	const remedy = "Write a number with s, m, h or d after it, such as 45s, 10m, 1h30m or 90d."
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		return &fault{fmt.Sprintf("is %s, which has no unit", quote(text)), remedy}
	}
	days, rest := 0, strings.ReplaceAll(text, " ", "")
	if match := daysFirst.FindStringSubmatch(rest); match != nil {
		days, _ = strconv.Atoi(match[1])
		rest = "0s" + match[2]
	}
	length, err := time.ParseDuration(rest)
	length += time.Duration(days) * day
	if err != nil || length <= 0 {
		return isNot(text, "a length of time above zero", remedy)
	}
	*d = duration(length)
	return nil
}

var decimal = regexp.MustCompile(`^\$?(\d{1,8}(\.\d{0,10})?|\.\d{1,10})$`)

type price float64

func (p *price) set(text string) *fault {
	if !decimal.MatchString(text) {
		return isNot(text, "an amount of dollars", "Write a plain number with a point for decimals, such as 2.50.")
	}
	amount, _ := strconv.ParseFloat(strings.TrimPrefix(text, "$"), 64)
	*p = price(amount)
	return nil
}

type dollars job.Money

func (d *dollars) set(text string) *fault {
	var amount price
	if text != "none" && (amount.set(text) != nil || amount == 0) {
		return isNot(text, "an amount of dollars above zero", "Write a number such as 2.50, or none for no cap.")
	}
	*d = dollars(job.Dollars(float64(amount)))
	return nil
}

type timezone struct{ *time.Location }

func (z *timezone) set(text string) *fault {
	if strings.EqualFold(text, "UTC") {
		text = "UTC"
	}
	location, err := time.LoadLocation(text)
	if err != nil {
		return isNot(text, "a known time zone", "Use a name from the IANA list with its capitals, such as UTC, Europe/Berlin or America/New_York.")
	}
	z.Location = location
	return nil
}

// address is a web URL with no trailing slash. It is never quoted, since it
// may hold a password.
type address string

func (a *address) set(text string) *fault {
	if _, rest, _ := strings.Cut(text, "://"); strings.Contains(rest, "@") {
		return &fault{"holds a user name, password or key", "Remove the part up to the @. " + whereSecretsGo}
	}
	parsed, ok := remote.WebAddress(text)
	if !ok || strings.ContainsAny(text, " \t\n") {
		return &fault{"is not a web address", "Write it in full, starting with https://."}
	}
	if strings.ContainsAny(text, "?#") {
		return &fault{"has a part that starts with ? or #", "Remove that part."}
	}
	parsed.Host = strings.ToLower(parsed.Host)
	*a = address(strings.TrimRight(parsed.String(), "/"))
	return nil
}

// variable names a secret. Capitals are demanded so that a token pasted in
// its place is noticed, and it is never quoted for the same reason.
type variable string

var variableName = regexp.MustCompile(`^[A-Z_][A-Z0-9_]*$`)

func (v *variable) set(text string) *fault {
	if !variableName.MatchString(text) {
		return &fault{"is not the name of a variable", "Write only the name, in capitals and with no $, such as SHOP_TOKEN. " + whereSecretsGo}
	}
	*v = variable(text)
	return nil
}

var plainName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,99}$`)

type folderName string

func (n *folderName) set(text string) *fault {
	if !plainName.MatchString(text) {
		return isNot(text, "safe as the name of a folder", "Use up to 100 ASCII letters, digits, dots, hyphens and underscores, with a letter or digit first.")
	}
	*n = folderName(text)
	return nil
}

type slug string

var slugShape = regexp.MustCompile(`^[\w-]+$`)

func (s *slug) set(text string) *fault {
	if !slugShape.MatchString(text) {
		return &fault{"is not a slug", "Use the short name that Sentry's URLs show, such as my-shop."}
	}
	*s = slug(text)
	return nil
}

// innerPath is a clean path inside the repository, and empty for its root.
type innerPath string

func (p *innerPath) set(text string) *fault {
	clean := path.Clean(text)
	if leaves(clean) || strings.Contains(text, `\`) {
		return isNot(text, "a path inside the repository", "Write it from the repository's root with forward slashes, such as services/api.")
	}
	if clean == "." {
		clean = ""
	}
	*p = innerPath(clean)
	return nil
}

func leaves(name string) bool {
	return path.IsAbs(name) || slices.Contains(strings.Split(name, "/"), "..")
}

type glob string

func (g *glob) set(text string) *fault {
	pattern := strings.TrimPrefix(text, "./")
	if strings.HasSuffix(pattern, "/") {
		pattern += "**"
	}
	if pattern == "" || leaves(pattern) || strings.HasPrefix(pattern, "!") || !doublestar.ValidatePattern(pattern) {
		return isNot(text, "a glob of paths inside the repository", `Write one such as "reports/**/*.xml": no leading / or !, no .., and every [ and { closed.`)
	}
	*g = glob(pattern)
	return nil
}

// signature is a part of a commit's author line.
type signature string

func (s *signature) set(text string) *fault {
	if text == "" || strings.ContainsAny(text, "<>\n\x00") {
		return isNot(text, "something that git takes for an author", "Write one line with no < or >.")
	}
	*s = signature(text)
	return nil
}

func plain[T ~string](values []T) []string {
	var texts []string
	for _, value := range values {
		texts = append(texts, string(value))
	}
	return texts
}

type toggle bool

func (t *toggle) set(text string) *fault {
	if *t = toggle(strings.EqualFold(text, "true")); !bool(*t) && !strings.EqualFold(text, "false") {
		return isNot(text, "true or false", "Write one of the two.")
	}
	return nil
}
