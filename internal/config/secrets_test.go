package config

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const token = "GITLAB_TOKEN"

func TestSecretAsPeopleSaveIt(t *testing.T) {
	for name, c := range map[string]struct {
		env, file, want string
		environ         []string
	}{
		"plain":              {env: token + "=abc", want: "abc"},
		"Windows":            {env: "\uFEFF" + token + "=abc\r\nB=c\r\n", want: "abc"},
		"UTF-16":             {env: utf16(t, unicode.LittleEndian, token+"=abc\r\n"), want: "abc"},
		"export and spaces":  {env: "  export " + token + " = 'abc'  # mine\n", want: "abc"},
		"dollar":             {env: "B=x\n" + token + "=a$B${B}$1c", want: "a$B${B}$1c"},
		"dollar in quotes":   {env: token + `="a$BC"`, want: "a$BC"},
		"hash and equals":    {env: token + "=a#b== # comment", want: "a#b=="},
		"long neighbour":     {env: "PEM=\"a\nb\"\n" + token + "=abc", want: "abc"},
		"environment wins":   {env: token + "=old", environ: []string{token + "=new"}, want: "new"},
		"unless it is empty": {env: token + "=abc", environ: []string{token + "="}, want: "abc"},
		"quotes kept":        {environ: []string{token + "=\"abc\"\r"}, want: "abc"},
		"file":               {env: token + "=\n" + token + "_FILE=secret", file: "\uFEFFabc\r\n", want: "abc"},
		"file wins too":      {env: token + "=old", environ: []string{token + "_FILE=secret"}, file: "new\n", want: "new"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			write(t, dir, ".env", c.env)
			write(t, dir, "secret", c.file)
			secret, err := loadIn(t, dir, minimal, c.environ...).Secret(token)
			if err != nil || secret.Reveal() != c.want || secret.Variable() != token {
				t.Errorf("got %q, %v; want %q", secret.Reveal(), err, c.want)
			}
		})
	}
}

func TestUnusableSecrets(t *testing.T) {
	for env, want := range map[string]string{
		"":                                       "/.env, or set GITLAB_TOKEN_FILE",
		token + "= # fill in":                    "is not set",
		token + "=Bearer " + leak:                "a space",
		token + "=“" + leak + "”":                "curly quote",
		token + "=" + leak + "\u200b":            "invisible",
		token + "=${OTHER}":                      "not expanded",
		token + "=$(pass gitlab)":                "not expanded",
		token + "_FILE=" + leak:                  "no such file",
		token + "_FILE=empty":                    "is empty",
		token + "_FILE=lines":                    "line break",
		token + "=a\n" + token + "_FILE=" + leak: "both",
	} {
		dir := t.TempDir()
		write(t, dir, ".env", env)
		write(t, dir, "empty", "\n")
		write(t, dir, "lines", leak+"\n"+leak)
		_, err := loadIn(t, dir, minimal).Secret(token)
		refused(t, err, token, want)
	}
}

func TestBrokenEnvFile(t *testing.T) {
	for env, line := range map[string]int{
		leak:                              1,
		"A=1\n\n" + leak + "\nB=" + leak:  3,
		"A=\"x\ny\"\nB=\"" + leak + "\n":  3,
		"# note\n$env:A=" + leak + "\nB=": 2,
	} {
		dir := t.TempDir()
		path := write(t, dir, ".env", env)
		_, err := Load(write(t, dir, "autofixd.yaml", minimal), nil)
		refused(t, err, fmt.Sprintf("%s:%d: ", path, line))
	}
}

func TestFolderNamedEnvIsPassedOver(t *testing.T) {
	dir := t.TempDir()
	if err := os.Mkdir(dir+"/.env", 0o700); err != nil {
		t.Fatal(err)
	}
	if secret, err := loadIn(t, dir, minimal).OptionalSecret(token); err != nil || !secret.Empty() {
		t.Errorf("got %q, %v", secret.Reveal(), err)
	}
}

func TestAllSecretsAreKnownAndNoneEscapes(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, ".env", "XAI_API_KEY=overridden\nSHOP_GITLAB=Bearer "+leak+"\nSHOP_SENTRY_FILE=sentry\nPORT=8080")
	file := write(t, dir, "sentry", "from-file\n")
	config := loadIn(t, dir, everyKey+"model: {review: {key_env: JUDGE}}", "XAI_API_KEY="+leak, "JUDGE=judge", "LANG=C")
	var values []string
	for _, secret := range config.Secrets() {
		values = append(values, secret.Reveal())
	}
	equal(t, values, []string{"judge", "Bearer " + leak, "from-file", leak, "overridden"})
	if !slices.Contains(config.PrivatePaths(), file) {
		t.Errorf("%v lacks the token's file", config.PrivatePaths())
	}
	if printed := fmt.Sprintf("%+v %#v", config, config); strings.Contains(printed, leak) || os.Getenv("SHOP_GITLAB") != "" {
		t.Error("a secret can be printed, or is in the process's environment")
	}
}
