package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// sourcePath spreads files over three levels of folders, ten to a folder.
func sourcePath(top string, n int) string {
	return fmt.Sprintf("%s/area%d/part%d/file%d.js", top, n/200, n/10%20, n%10)
}

// sourceFiles are all different, and hold about 4 kB on average.
func sourceFiles(count int) map[string]string {
	random := rand.New(rand.NewPCG(1, 2))
	files := map[string]string{".gitignore": "node_modules/\nreport.xml\n*.log\n"}
	for n := range count {
		var text strings.Builder
		for line := range 10 + random.IntN(130) {
			fmt.Fprintf(&text, "export const value%d = lookUp(table%d, \"%08x\");\n", line, random.IntN(100),
				random.Uint32())
		}
		files[sourcePath("src", n)] = text.String()
	}
	return files
}

// commitFiles gives an empty repository its branch main.
func commitFiles(ctx context.Context, repo string, files map[string]string) error {
	stream := bytes.NewBufferString(
		"commit refs/heads/main\ncommitter bench <bench@example.invalid> 1700000000 +0000\ndata 5\nStart\n")
	for _, name := range slices.Sorted(maps.Keys(files)) {
		fmt.Fprintf(stream, "M 644 inline %s\ndata %d\n%s\n", name, len(files[name]), files[name])
	}
	_, err := git(ctx, repo, stream, "fast-import", "--quiet", "--depth=0")
	return err
}

// git runs with its own defaults, whatever the user has configured.
func git(ctx context.Context, dir string, stdin io.Reader, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir, cmd.Stdin, cmd.Stderr = dir, stdin, &stderr
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	output, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s", args[0], err, &stderr)
	}
	return string(output), nil
}
