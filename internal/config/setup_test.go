package config

import (
	"strings"
	"testing"

	"autofixd/internal/text/redact"
)

func TestCredentialsAreFoundInTheUsualFiles(t *testing.T) {
	const secret = "s3cret.Value"
	for _, text := range []string{
		"# token generated for the build\n//registry.example.com/:_authToken=" + secret + "\nalways-auth=true",
		"machine registry.example.com login builder-account password " + secret,
		"[global]\nindex-url = https://builder-account:" + secret + "@registry.example.com/simple",
		"npmRegistryServer: https://registry.example.com\nnpmAuthToken: \"" + secret + `"`,
		"<server><username>builder-account</username><password>" + secret + "</password></server>",
		`{"auths": {"registry.example.com": {"auth": "` + secret + `"}}}`,
		"[registries.ours]\ntoken = '" + secret + "'\nsecret = ${OTHER_TOKEN}",
		`<add key="ClearTextPassword" value="` + secret + `" />`,
	} {
		scrubber := redact.NewScrubber(secretsIn("file", text)...)
		const innocent = "generated registry.example.com builder-account ${OTHER_TOKEN} ClearTextPassword "
		if got := scrubber.Hide(innocent + secret); got != innocent+"[secret]" {
			t.Errorf("%s\ngives %s", text, got)
		}
	}
	const unlabelled = "0a1b2c3d4e5f6a7b8c9d0e1f"
	equal(t, redact.NewScrubber(secretsIn("file", `{"gitlab.com": "`+unlabelled+`"}`)...).Holds(unlabelled), true)
}

func TestSetupGetsVariablesUnderTheirOwnNames(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, ".env", "SHOP_AUTH_FILE=auth.json\nHTTPS_PROXY=builder:password@proxy.example.com:3128")
	file := write(t, dir, "auth.json", `{"token": "s3cret-value"}`)
	config := loadIn(t, dir, minimal+"    setup: make\n    setup_env: {composer_auth: SHOP_AUTH}")
	given, err := config.Credentials(config.Projects[0])
	equal(t, err, nil)
	equal(t, given.Env["composer_auth"].Reveal(), `{"token": "s3cret-value"}`)
	equal(t, redact.NewScrubber(config.Secrets()...).Hide("s3cret-value password"), "[secret] [secret]")
	equal(t, redact.NewScrubber(given.Secrets...).Hide("s3cret-value password builder:password"), "[secret] password [secret]")
	equal(t, strings.Contains(strings.Join(config.PrivatePaths(), " "), file), true)
}

func TestMistakesAroundSetupAndSentry(t *testing.T) {
	const pasted = "hunter2-pasted"
	withSentry := func(keys string) string { return strings.Replace(minimal, "org: acme", "org: acme, "+keys, 1) }
	for text, want := range map[string]string{
		minimal + "    setup_env: [NPM_TOKEN]":                                      "has no setup",
		minimal + "    setup: x\n    setup_env: {NPM_TOKEN: " + pasted + "}":        "not the name of a variable",
		minimal + "    setup: x\n    setup_env: {NPM_TOKEN: }":                      "does not name a variable",
		minimal + "    setup: x\n    setup_env: NPM_TOKEN":                          "NPM_TOKEN, which setup_env names, is not set",
		minimal + "    setup: x\n    setup_files: {~/../x: npmrc}":                  "not a file in setup's home",
		minimal + "    setup: x\n    setup_files: {.npmrc: npmrc}":                  "not a file in setup's home",
		minimal + "    setup: x\n    setup_files: {~/.npmrc: token=" + pasted + "}": "not the path of a file",
		minimal + "    setup: x\n    setup_files: {~/.npmrc: " + pasted + "}":       "cannot read the file that setup_files names for ~/.npmrc",
		withSentry("note: yes"):                       "not true or false",
		withSentry("kind: glitchtip"):                 "sentry.url is missing",
		withSentry("note: true") + "    forge: local": "no merge request to link to",
	} {
		config, err := Load(write(t, t.TempDir(), "autofixd.yaml", text), nil)
		if err == nil {
			_, err = config.Credentials(config.Projects[0])
		}
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), pasted) {
			t.Errorf("%s\ngives %v, want %q", text, err, want)
		}
	}
}

func TestProxyVariablesComeFromTheEnvironmentFirst(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, ".env", "HTTPS_PROXY=http://written\nALL_PROXY=socks5://all\nno_proxy=.example.com\nSSL_CERT_DIR=certs")
	network, err := loadIn(t, dir, minimal, "https_proxy=http://set").Network()
	equal(t, err, nil)
	equal(t, network.Variables, map[string]string{
		"HTTPS_PROXY": "http://set", "https_proxy": "http://set", "HTTP_PROXY": "socks5://all", "http_proxy": "socks5://all",
		"ALL_PROXY": "socks5://all", "all_proxy": "socks5://all", "NO_PROXY": ".example.com", "no_proxy": ".example.com",
		"SSL_CERT_DIR": dir + "/certs",
	})
	for line, want := range map[string]string{
		"HTTPS_PROXY=http://user:hunter2/x@proxy:3128": "HTTPS_PROXY is not the address of a proxy",
		"SSL_CERT_FILE=none.pem":                       "cannot use SSL_CERT_FILE",
		"NODE_EXTRA_CA_CERTS=autofixd.yaml":            "holds no certificate",
	} {
		write(t, dir, ".env", line)
		if _, err := loadIn(t, dir, minimal).Network(); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s gives %v, want %q", line, err, want)
		}
	}
}
