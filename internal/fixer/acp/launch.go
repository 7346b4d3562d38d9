package acp

import (
	"encoding/json"
	"errors"
	"os"
	"path"
	"strings"
	"text/template"

	"autofixd/internal/job"
	"autofixd/internal/text/escape"
)

// homeFolder is the agent's private home, inside the workspace's temp folder.
const homeFolder = "agent"

// launch is what a row's templates are filled from.
type launch struct {
	Program, Line, Home string
	// Origin is the relay's address, and URL that of the model's API on it.
	Origin, URL string
	// Key is good for the relay alone. With Login there is none.
	Key   string
	Login bool
	// Model is empty where the agent chooses.
	Model, Effort string
}

// fill panics on a faulty template, which is a bug in a row.
func (l launch) fill(text string) string {
	functions := template.FuncMap{
		// A JSON string is a TOML string too.
		"quote": func(text string) (string, error) {
			quoted, err := json.Marshal(text)
			return string(quoted), err
		},
		"word": escape.ShellWord,
	}
	var filled strings.Builder
	if err := template.Must(template.New("").Funcs(functions).Parse(text)).Execute(&filled, l); err != nil {
		panic(err)
	}
	return filled.String()
}

func (r row) command(l launch) job.Command {
	command := job.Command{Line: l.fill(r.line)}
	for _, entry := range r.env {
		entry = l.fill(entry)
		if entry != "" {
			command.Env = append(command.Env, entry)
		}
	}
	return command
}

// furnish writes the agent's files anew, whatever an earlier round left in their place.
func (r row) furnish(temp string, l launch, loginCopy []byte) error {
	files := map[string][]byte{}
	for name, text := range r.files {
		files[name] = []byte(l.fill(text))
	}
	if loginCopy != nil {
		files[r.login.file] = loginCopy
	}
	return inRoot(temp, func(root *os.Root) error {
		if err := root.MkdirAll(homeFolder, 0o700); err != nil {
			return err
		}
		for name, content := range files {
			if err := replaceFile(root, path.Join(homeFolder, name), content); err != nil {
				return err
			}
		}
		return nil
	})
}

func replaceFile(root *os.Root, name string, content []byte) error {
	if err := root.RemoveAll(name); err != nil {
		return err
	}
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}

func (r row) removeLogin(temp string) error {
	if r.login == nil {
		return nil
	}
	return inRoot(temp, func(root *os.Root) error { return root.RemoveAll(path.Join(homeFolder, r.login.file)) })
}
