package harness

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"autofixd/internal/system/disk"
)

// fileLimit bounds a file that is read or written.
const fileLimit = 8 << 20

var errTooLarge = fmt.Errorf("it is over the limit of %d MiB", fileLimit>>20)

// ReadFile reads a regular file of bounded size.
func ReadFile(root *os.Root, name string) (string, error) {
	file, _, err := disk.OpenRegular(root, name, os.O_RDONLY)
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, fileLimit+1))
	if len(data) > fileLimit {
		return "", errTooLarge
	}
	return string(data), err
}

// WriteFile writes in place, which keeps the file's mode and owner.
func WriteFile(root *os.Root, name, content string) error {
	if len(content) > fileLimit {
		return errTooLarge
	}
	if err := root.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	file, _, err := disk.OpenRegular(root, name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC)
	if err != nil {
		return err
	}
	_, err = file.WriteString(content)
	return errors.Join(err, file.Close())
}
