package vcs

import (
	"fmt"

	"autofixd/internal/job"
)

const (
	// maxFileSize bounds a file that is read into memory or staged. Larger
	// tracked files are fine as long as they are left as they are.
	maxFileSize = 16 << 20
	// maxChangeSize bounds the files of one change together, before and after.
	maxChangeSize   = 64 << 20
	maxChangedFiles = 5_000
	maxTrackedFiles = 2_000_000
	maxDepth        = 200
)

// TooLarge is the cause of a Problem with a file or a change that is over a limit.
type TooLarge struct {
	// Path is the file at which the limit was passed.
	Path string
	// Limit names the limit: "16 MiB for a file".
	Limit string
}

func (t *TooLarge) Error() string {
	return fmt.Sprintf("%q is over the limit of %s", t.Path, t.Limit)
}

func tooLarge(path string, limit int, unit string) error {
	cause := &TooLarge{Path: path, Limit: fmt.Sprintf("%d %s", limit, unit)}
	return &job.Problem{Err: cause, Cause: cause.Error(),
		Remedy: "If a command generates it, add it to the repository's .gitignore."}
}

func fileTooLarge(path string) error { return tooLarge(path, maxFileSize>>20, "MiB for a file") }

func tooDeep(path string) error { return tooLarge(path, maxDepth, "nested folders") }
