package detect

import (
	"io/fs"
	"path"
)

// WithScripts returns a command that runs in dir, and below it the scripts and make targets that it starts.
func WithScripts(repo fs.FS, dir, command string) string {
	return command + "\n" + folder{repo, path.Clean(dir)}.behind(command, 0)
}

// ToolchainsOf lists those that a command in dir uses, with the versions that the repository's files ask for.
func ToolchainsOf(repo fs.FS, dir, command string) []Toolchain {
	return folder{repo, path.Clean(dir)}.toolchains(Fresh{Setup: Command{Line: command}}, nil)
}
