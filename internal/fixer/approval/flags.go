package approval

import (
	"fmt"
	"slices"
	"strings"
)

// usage lists a program's harmless flags: those that neither write, start a
// program, take a file's name, wait for ever, nor follow the links that a
// recursion meets.
type usage struct {
	// short and shortValued hold letters. The latter take a value.
	short, shortValued string
	// long and longValued hold names without their dashes. The former take a
	// value only after "=".
	long, longValued string
	// pattern means that the first operand is no path, unless -e gave the pattern.
	pattern bool
}

const digits = "0123456789"

func reader(program string) (usage, bool) {
	ends := usage{short: "qv" + digits, shortValued: "nc", long: "quiet verbose", longValued: "lines bytes"}
	known, ok := map[string]usage{
		"pwd": {short: "LP"},
		"ls": {
			short: "1aAdFhilnprRsSt",
			long:  "all almost-all color directory group-directories-first human-readable recursive reverse",
		},
		"cat":  {short: "AbeEnstTv", long: "number number-nonblank show-all show-ends show-tabs squeeze-blank"},
		"head": ends,
		"tail": ends,
		"wc":   {short: "clLmw", long: "bytes chars lines max-line-length words"},
		"grep": {
			short: "abcEFGhHiIlLnoPqrsvwx" + digits, shortValued: "ABCem", pattern: true,
			long: "color count extended-regexp files-with-matches files-without-match fixed-strings ignore-case " +
				"invert-match " +
				"line-number no-filename no-messages only-matching perl-regexp quiet recursive with-filename " +
				"word-regexp",
			longValued: "after-context before-context binary-files exclude exclude-dir include max-count",
		},
	}[program]
	return known, ok
}

// paths returns the arguments that the program may take for paths. Those are
// all from the first operand on, since only some systems read flags after it.
func (u usage) paths(args []string) ([]string, error) {
	first, wantsPattern := len(args), u.pattern
	for i := 0; i < len(args); i++ {
		arg := args[i]
		if arg == "--" {
			first = min(first, i+1)
			break
		}
		if arg == "-" || !strings.HasPrefix(arg, "-") {
			first = min(first, i)
			continue
		}
		valued, takesNext, ok := u.flag(arg)
		if !ok {
			return nil, unknownFlag(arg)
		}
		wantsPattern = wantsPattern && valued != "e"
		if !takesNext {
			continue
		}
		// A program that does not see the flag as we do obeys its value, as git does in `log -pn --output=f`.
		if i++; i < len(args) && valued != "e" && looksLikeFlag(args[i]) {
			return nil, unknownFlag(args[i])
		}
	}
	if wantsPattern && first < len(args) {
		first++
	}
	return args[first:], nil
}

// flag reads a long flag or a group of short ones. valued names the one that has a value.
func (u usage) flag(arg string) (valued string, takesNext, ok bool) {
	if long, isLong := strings.CutPrefix(arg, "--"); isLong {
		name, _, attached := strings.Cut(long, "=")
		if among(name, u.longValued) {
			return name, !attached, true
		}
		return "", false, among(name, u.long)
	}
	for i, letter := range arg[1:] {
		if strings.ContainsRune(u.shortValued, letter) {
			return string(letter), i+2 == len(arg), true
		}
		if !strings.ContainsRune(u.short, letter) {
			return "", false, false
		}
	}
	return "", false, true
}

// findPaths reads find's own grammar: the folders, and then an expression.
func findPaths(args []string) ([]string, error) {
	const (
		alone  = "! ( ) -a -and -o -or -not -depth -empty -ls -print -print0 -prune -quit"
		valued = "-name -iname -path -ipath -wholename -regex -iregex -type -size -maxdepth -mindepth -mtime " +
			"-mmin -perm"
	)
	var paths []string
	for len(args) > 0 && !strings.HasPrefix(args[0], "-") && !among(args[0], alone) {
		paths, args = append(paths, args[0]), args[1:]
	}
	for i := 0; i < len(args); i++ {
		switch {
		case among(args[i], valued):
			i++
		case args[i] == "-newer" && i+1 < len(args):
			i++
			paths = append(paths, args[i])
		case !among(args[i], alone):
			return nil, unknownFlag(args[i])
		}
	}
	return paths, nil
}

func looksLikeFlag(word string) bool {
	return strings.HasPrefix(word, "-") && strings.Trim(word[1:], digits) != ""
}

func unknownFlag(flag string) error { return fmt.Errorf("the flag %q is not on the list", flag) }

func among(word, list string) bool { return slices.Contains(strings.Fields(list), word) }
