package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"autofixd/internal/job"
)

// The daemon's variables that commands get. Nothing that names a cache is among
// them: caches belong in the box's own home.
const (
	settingVariables = `LANG LANGUAGE LC_ALL LC_COLLATE LC_CTYPE LC_MESSAGES LC_MONETARY LC_NUMERIC LC_TIME TZ
		GOFLAGS GOTOOLCHAIN GOEXPERIMENT CGO_ENABLED CGO_CFLAGS CGO_LDFLAGS CC CXX
		PYENV_ROOT PYENV_VERSION RBENV_ROOT RBENV_VERSION RUSTUP_TOOLCHAIN
		COREPACK_ENABLE_AUTO_PIN COREPACK_ENABLE_DOWNLOAD_PROMPT`
	// What these name is readable too.
	toolchainVariables = `GOROOT JAVA_HOME DOTNET_ROOT RUSTUP_HOME LD_LIBRARY_PATH PKG_CONFIG_PATH`

	// These can hold a password, so only a box with the network gets them.
	networkVariables = `HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY http_proxy https_proxy all_proxy no_proxy
		GOPROXY GONOPROXY GOPRIVATE GOSUMDB GONOSUMDB GOINSECURE
		npm_config_registry NPM_CONFIG_REGISTRY YARN_REGISTRY YARN_NPM_REGISTRY_SERVER
		COREPACK_NPM_REGISTRY COREPACK_INTEGRITY_KEYS
		PIP_INDEX_URL PIP_EXTRA_INDEX_URL PIP_TRUSTED_HOST UV_DEFAULT_INDEX UV_INDEX_URL`
	// What these name is readable too.
	networkFileVariables = `SSL_CERT_FILE SSL_CERT_DIR CURL_CA_BUNDLE GIT_SSL_CAINFO NODE_EXTRA_CA_CERTS
		npm_config_cafile NPM_CONFIG_CAFILE REQUESTS_CA_BUNDLE PIP_CERT CARGO_HTTP_CAINFO PIP_FIND_LINKS`

	defaultPath = "/usr/local/bin:/usr/bin:/bin"
	// homePrograms are where pip, go and cargo install programs when the toolchain
	// is read-only. They come last on PATH, so that none replaces the toolchain's.
	homePrograms = ".local/bin go/bin .cargo/bin"
)

// environment returns the variables that every command of a box starts with.
func environment(spec Spec) []string {
	path := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool {
		return !filepath.IsAbs(dir)
	})
	if len(path) == 0 {
		path = filepath.SplitList(defaultPath)
	}
	for dir := range strings.FieldsSeq(homePrograms) {
		path = append(path, filepath.Join(spec.Home, dir))
	}
	own := []string{
		"PATH=" + strings.Join(path, ":"), "HOME=" + spec.Home, "TMPDIR=" + spec.Temp,
		"CI=true", "PYTHONDONTWRITEBYTECODE=1", "LANG=C.UTF-8", "TERM=dumb", "NO_COLOR=1",
		"PAGER=cat", "GIT_PAGER=cat", "EDITOR=false", "VISUAL=false", "GIT_EDITOR=false", "GIT_TERMINAL_PROMPT=0",
	}
	// Without this rustup would look for its toolchains in the box's home.
	if rustup := filepath.Join(daemonHome(), ".rustup"); exists(rustup) {
		own = append(own, "RUSTUP_HOME="+rustup)
	}
	names := strings.Fields(settingVariables + " " + toolchainVariables)
	if spec.Network {
		names = append(names, strings.Fields(networkVariables+" "+networkFileVariables)...)
	}
	for _, name := range names {
		if value, ok := os.LookupEnv(name); ok {
			own = append(own, name+"="+value)
		}
	}
	return override(own, spec.Env...)
}

const javaOptions = "JAVA_TOOL_OPTIONS"

// withJavaFolders names the box's folders to the JVM, which reads neither TMPDIR nor HOME. It
// does so only where the usual ones are refused, because each JVM then prints a line about it.
func withJavaFolders(env []string, spec Spec, p policy) []string {
	var options []string
	if p.lacks(FeatureTmp) {
		options = append(options, `-Djava.io.tmpdir="`+spec.Temp+`"`)
	}
	if p.lacks(FeatureHome) {
		options = append(options, `-Duser.home="`+spec.Home+`"`)
	}
	if len(options) == 0 {
		return env
	}
	// The project's own come last, and so win.
	options = append(options, variable(env, javaOptions))
	return override(env, javaOptions+"="+strings.TrimSpace(strings.Join(options, " ")))
}

func commandEnvironment(box []string, dir string, command job.Command) []string {
	env := override(box, command.Env...)
	path := append(slices.Clone(command.PathPrefix), variable(env, "PATH"))
	return override(env, "PWD="+dir, "PATH="+strings.Join(path, ":"))
}

// override keeps the last entry for each name: programs differ in which they would read.
func override(env []string, entries ...string) []string {
	var result []string
	for _, entry := range slices.Concat(env, entries) {
		name, _, _ := strings.Cut(entry, "=")
		result = slices.DeleteFunc(result, func(old string) bool { return strings.HasPrefix(old, name+"=") })
		result = append(result, entry)
	}
	return result
}

func variable(env []string, name string) string {
	for _, entry := range env {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

func daemonHome() string {
	if home := os.Getenv("HOME"); filepath.IsAbs(home) {
		return home
	}
	return "/nonexistent"
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
