package config

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"autofixd/internal/job"
	"autofixd/internal/text/redact"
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
		return place{}, job.Misconfiguration("there is no config at "+path,
			"Name another file with --config, or create this one. This is enough:"+minimalConfig)
	}
	if err != nil {
		return place{}, job.Misconfiguration(fmt.Sprintf("cannot read the config %s: %v", path, err),
			"Make it a UTF-8 text file that this user can read.")
	}
	lines := strings.Split(text, "\n")
	// Before any message can quote a value.
	for i, line := range lines {
		if kind, found := redact.FindCredential(line); found {
			return place{}, job.Misconfiguration(fmt.Sprintf("%s:%d: this line holds %s", path, i+1, kind),
				"Remove it. "+whereSecretsGo)
		}
	}
	top := place{file: path, line: 1}
	for documents := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		if err := documents.Decode(&document); errors.Is(err, io.EOF) {
			return top, checkMeaning(path, runeLines(lines), top.node)
		} else if err != nil {
			return place{}, syntaxProblem(path, lines, err)
		}
		next := place{file: path, line: document.Line, node: document.Content[0]}
		if top.given() && next.given() {
			cause := fmt.Sprintf("%s:%d: a second YAML document starts here", path, next.line)
			return place{}, job.Misconfiguration(cause, "Remove the --- line.")
		}
		if next.given() {
			top = next
		}
	}
}
