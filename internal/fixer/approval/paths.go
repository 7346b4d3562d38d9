package approval

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// staysIn follows name as the kernel would, and reports whether it never leaves
// root. A name that leads nowhere stays: it may be a revision, or a typing error.
func staysIn(root *os.Root, name string) bool {
	// Cleaning the name would be wrong: link/.. is not where link is.
	if rest, ok := strings.CutPrefix(name+"/", root.Name()+"/"); ok {
		name = "./" + strings.TrimSuffix(rest, "/")
	}
	if !filepath.IsLocal(name) {
		return false
	}
	info, err := root.Stat(name)
	if err != nil {
		return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
	}
	return info.IsDir() || info.Mode().IsRegular()
}
