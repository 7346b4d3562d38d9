package config

import (
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"autofixd/internal/redact"
)

// maxFileSize bounds the config, .env and a secret's file. Real ones are a few KiB.
const maxFileSize = 256 << 10

const minimalConfig = `

projects:
  - name: shop
    sentry: {org: acme, project: shop}
    repo: https://gitlab.com/acme/shop.git`

// readText returns an error that does not repeat the path.
func readText(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", errors.Unwrap(err)
	}
	defer file.Close()
	decoded := transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
	data, err := io.ReadAll(io.LimitReader(decoded, maxFileSize+1))
	if pathErr, ok := errors.AsType[*os.PathError](err); ok {
		return "", pathErr.Err
	}
	switch text := string(data); {
	case err != nil:
		return "", err
	case len(text) > maxFileSize:
		return "", fmt.Errorf("it is over the limit of %d KiB", maxFileSize>>10)
	case strings.Contains(text, "\x00"):
		return "", errors.New("it is not UTF-8 text")
	default:
		return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), nil
	}
}

// readDocument returns the top level of the config file.
func readDocument(path string) (place, error) {
	text, err := readText(path)
	if errors.Is(err, os.ErrNotExist) {
		return place{}, misconfigured("there is no config at "+path,
			"Name another file with --config, or create this one. This is enough:"+minimalConfig)
	}
	if err != nil {
		return place{}, misconfigured(fmt.Sprintf("cannot read the config %s: %v", path, err),
			"Make it a UTF-8 text file that this user can read.")
	}
	lines := strings.Split(text, "\n")
	// Before any message can quote a value.
	for i, line := range lines {
		if kind, found := redact.FindCredential(line); found {
			return place{}, misconfigured(fmt.Sprintf("%s:%d: this line holds %s", path, i+1, kind), "Remove it. "+whereSecretsGo)
		}
	}
	top := place{file: path, line: 1}
	for documents := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		if err := documents.Decode(&document); errors.Is(err, io.EOF) {
			return top, checkMeaning(path, lines, top.node)
		} else if err != nil {
			return place{}, syntaxProblem(path, lines, err)
		}
		next := place{file: path, line: document.Line, node: document.Content[0]}
		if top.given() && next.given() {
			return place{}, misconfigured(fmt.Sprintf("%s:%d: a second YAML document starts here", path, next.line), "Remove the --- line.")
		}
		if next.given() {
			top = next
		}
	}
}

// checkMeaning refuses valid YAML that does not say what its author meant.
func checkMeaning(path string, lines []string, node *yaml.Node) error {
	if node == nil {
		return nil
	}
	at := fmt.Sprintf("%s:%d: ", path, node.Line)
	written := []rune(lines[min(node.Line, len(lines))-1])
	switch {
	case node.Kind == yaml.ScalarNode && strings.HasPrefix(string(written[min(node.Column-1, len(written)):]), "!") && !strings.HasPrefix(node.Tag, "!!"),
		node.Kind == yaml.ScalarNode && node.Style == 0 && strings.HasPrefix(string(written[min(node.Column-1, len(written)):]), "! "):
		return misconfigured(at+"YAML drops a ! at the start of a value", "Put the value in quotes.")
	case strings.Contains(node.Value, "\uFFFD"):
		return misconfigured(at+"this line is not UTF-8 text", "Save the file as UTF-8.")
	case node.Style == 0 && strings.IndexAny(node.Value, "“”‘’„") == 0:
		return misconfigured(at+"this line has curly quotes", `Use straight ones (").`)
	case node.Style == 0 && strings.Contains(node.Value, "\u00a0"):
		return misconfigured(at+"this line has a no-break space, as text copied from a web page often does", "Type its spaces again.")
	}
	for _, child := range node.Content {
		if err := checkMeaning(path, lines, child); err != nil {
			return err
		}
	}
	return nil
}

var (
	syntaxLine   = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)
	tabIndent    = regexp.MustCompile(`^ *\t\s*[^\s#]`)
	starredValue = regexp.MustCompile(`^[^#"']*(?:: +|- +|\[|, *)(?:\*(?:\W|$)|@)`)
)

func syntaxProblem(path string, lines []string, err error) error {
	for i, line := range lines {
		at := fmt.Sprintf("%s:%d: ", path, i+1)
		switch {
		case tabIndent.MatchString(line):
			return misconfigured(at+"this line is indented with a tab, which YAML forbids", "Indent with spaces.")
		case starredValue.MatchString(line):
			return misconfigured(at+"YAML does not allow a bare value to start with * or @", "Put the value in quotes.")
		case strings.HasPrefix(strings.TrimLeft(line, " "), "\u00a0"):
			return misconfigured(at+"this line is indented with no-break spaces, as text copied from a web page often is", "Indent with plain spaces.")
		}
	}
	at, reason := path, err.Error()
	if match := syntaxLine.FindStringSubmatch(reason); match != nil {
		reason = strings.TrimPrefix(reason, match[0])
		if line, err := strconv.Atoi(match[1]); err == nil {
			at = fmt.Sprintf("%s:%d", path, line)
		}
	}
	return misconfigured(fmt.Sprintf("%s: this is not valid YAML (%s)", at, reason),
		"Check the indentation and quotes from there on. A value that holds a colon and a space needs quotes.")
}
