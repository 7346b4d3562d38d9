package job

// Change is what a fixer did to its workspace, staged in the mirror.
type Change struct {
	// Base is the commit that Files and Patch are relative to.
	Base string `json:"base"`
	// Tree is the git tree of the base with the change applied.
	Tree  string       `json:"tree"`
	Files []FileChange `json:"files"`
	// Patch is in git's format; `git apply` accepts it.
	Patch []byte `json:"-"`
}

// Empty reports whether nothing changed.
func (c Change) Empty() bool { return len(c.Files) == 0 }

// Paths lists the changed files.
func (c Change) Paths() []string {
	paths := make([]string, len(c.Files))
	for i, file := range c.Files {
		paths[i] = file.Path
	}
	return paths
}

// FileChange is one path before and after. A rename is a deletion and an addition.
type FileChange struct {
	// Path is relative to the repository's root, with forward slashes.
	Path         string      `json:"path"`
	Before       FileVersion `json:"before"`
	After        FileVersion `json:"after"`
	Binary       bool        `json:"binary"`
	LinesAdded   int         `json:"lines_added"`
	LinesRemoved int         `json:"lines_removed"`
}

// Added reports whether the file is new.
func (f FileChange) Added() bool { return f.Before.Blob == "" }

// Deleted reports whether the file is gone.
func (f FileChange) Deleted() bool { return f.After.Blob == "" }

// FileVersion is a file's content and git mode. It is zero where the file does not exist.
type FileVersion struct {
	Blob string `json:"blob"`
	Mode uint32 `json:"mode"`
}
