package approval

import (
	"errors"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/google/shlex"
)

const (
	escaped      = `\\.`
	singleQuoted = `'[^']*'`
	// A dollar sign expands nothing where it ends the string, as in a pattern.
	doubleQuoted = `"(?:[^"$\x60\\]|\\.)*\$?"`
	// A tilde expands nothing inside a word, as in HEAD~2.
	bare = `[\w@%+=:,./^! \t-]|[\w^]~+|[^\x00-\x7f]`
)

var (
	// plainWords names all that a line may hold, so that syntax which nobody
	// thought of is not plain.
	plainWords = regexp.MustCompile(`^(?:` + bare + `|` + escaped + `|` + singleQuoted + `|` + doubleQuoted + `)*$`)
	quoting    = regexp.MustCompile(escaped + `|` + singleQuoted + `|` + doubleQuoted)
	// Between double quotes a shell keeps a backslash that escapes nothing, as in
	// "a\|b", where shlex would drop it.
	keepBackslashes = strings.NewReplacer(`\\`, `\\`, `\"`, `\"`, `\$`, `\$`, "\\`", "\\`", `\`, `\\`)
)

// split returns the words that a shell would make of line, unless a shell would
// do more than take the quotes off.
func split(line string) ([]string, error) {
	if !utf8.ValidString(line) || strings.ContainsRune(line, 0) || !plainWords.MatchString(line) {
		return nil, errors.New("it has shell syntax")
	}
	words, err := shlex.Split(quoting.ReplaceAllStringFunc(line, func(quoted string) string {
		if quoted[0] == '"' {
			return keepBackslashes.Replace(quoted)
		}
		return quoted
	}))
	if err == nil && len(words) == 0 {
		err = errors.New("it is empty")
	}
	return words, err
}
