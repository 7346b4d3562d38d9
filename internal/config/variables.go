package config

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/joho/godotenv"

	"autofixd/internal/job"
)

// variables are the real environment and the .env file. The functions keep
// their values out of anything that prints a Config.
type variables struct {
	envFile          string
	process, written func(name string) string
}

func readVariables(envFile string, environ []string) (variables, error) {
	process := map[string]string{}
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		process[name] = value
	}
	written, err := readEnvFile(envFile)
	return variables{envFile: envFile, process: lookupIn(process), written: lookupIn(written)}, err
}

func lookupIn(values map[string]string) func(string) string {
	return func(name string) string { return strings.TrimSpace(values[name]) }
}

func readEnvFile(path string) (map[string]string, error) {
	// A folder of that name is a Python environment, or Docker's answer to a missing file.
	if info, err := os.Stat(path); errors.Is(err, os.ErrNotExist) || (err == nil && info.IsDir()) {
		return nil, nil
	}
	text, err := readText(path)
	if err != nil {
		return nil, job.Misconfiguration(fmt.Sprintf("cannot read %s: %v", path, err),
			"Make it a UTF-8 text file that this user can read.")
	}
	values, err := parseEnv(text)
	if err == nil {
		return values, nil
	}
	// The library's error has no line and quotes the rest of the file.
	return nil, job.Misconfiguration(fmt.Sprintf("%s:%d: this line is not NAME=value", path, badLine(text)),
		"Close its quotes if it has any, and start a comment with #.")
}

// parseEnv keeps every $ as it is. The library would expand it, and so
// silently cut a piece out of a token. readText lets no NUL through.
func parseEnv(text string) (map[string]string, error) {
	values, err := godotenv.Unmarshal(strings.ReplaceAll(text, "$", "\x00") + "\n")
	for name, value := range values {
		if strings.HasPrefix(value, "# ") { // the comment after an empty value
			value = ""
		}
		values[name] = strings.ReplaceAll(value, "\x00", "$")
	}
	return values, err
}

// badLine finds where the first statement that never parses begins.
func badLine(text string) int {
	const longestStatement = 200 // lines; a quoted value may span several
	lines, start := strings.Split(text, "\n"), 0
	for end := 1; end <= min(len(lines), start+longestStatement); end++ {
		if _, err := parseEnv(strings.Join(lines[start:end], "\n")); err == nil {
			start = end
		}
	}
	return start + 1
}

// find returns a variable's value, or the file that NAME_FILE names, from the
// first source that has either. Empty counts as unset, since Compose passes
// on variables that the host lacks as empty ones.
func (v variables) find(name string) (value, file, source string) {
	if value, file := v.process(name), v.process(name+"_FILE"); value != "" || file != "" {
		return value, file, "the environment"
	}
	return v.written(name), v.written(name + "_FILE"), v.envFile
}
