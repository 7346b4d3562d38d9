package runner

import (
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"

	"autofixd/internal/system/disk"
	"autofixd/internal/text/clip"
)

const (
	// maxReportBytes bounds all the reports of one run together.
	maxReportBytes = 256 << 20
	// maxOutput bounds what is kept of one test's or one command's output.
	maxOutput = 8000
	// maxReason bounds the reason why a test is skipped, in characters.
	maxReason = 300
)

//go:embed hooks
var hooks embed.FS

// install writes the hooks to a new folder. The sandbox may run as another
// user than the daemon, so the modes are open; the parent folder is private.
func install(temp *os.Root, folder string, extra map[string]string) error {
	write := func(name string, content []byte) error {
		name = path.Join(folder, name)
		return errors.Join(temp.WriteFile(name, content, 0o755), temp.Chmod(name, 0o755))
	}
	mkdir := func(name string) error {
		name = path.Join(folder, name)
		return errors.Join(temp.Mkdir(name, 0o777), temp.Chmod(name, 0o777))
	}
	err := fs.WalkDir(hooks, "hooks", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() {
			return mkdir(strings.TrimPrefix(name, "hooks"))
		}
		content, err := hooks.ReadFile(name)
		return errors.Join(err, write(strings.TrimPrefix(name, "hooks"), content))
	})
	for name, content := range extra {
		err = errors.Join(err, write(name, []byte(content)))
	}
	return errors.Join(err, mkdir("calls"))
}

// reader reads files that sandboxed code wrote, and could have made anything.
type reader struct {
	root *os.Root
	left int64
}

// read returns nothing for a file that does not exist.
func (r *reader) read(name string) ([]byte, error) {
	file, info, err := disk.OpenRegular(r.root, name, os.O_RDONLY)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case errors.Is(err, disk.ErrNotRegular):
		return nil, fmt.Errorf("%s is not a regular file", name)
	case err != nil:
		return nil, err
	}
	defer file.Close()
	if info.Size() > r.left {
		return nil, fmt.Errorf("%s takes the test reports over their limit of %d MiB", name, maxReportBytes>>20)
	}
	r.left -= info.Size()
	return io.ReadAll(io.LimitReader(file, info.Size()))
}

var colours = regexp.MustCompile(`\x1b\[[0-9;]*m`)

func readable(output string) string {
	return clip.Middle(strings.TrimSpace(colours.ReplaceAllString(output, "")), maxOutput)
}
