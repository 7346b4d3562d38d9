// Package lfs knows Git LFS: its pointers, its folder of objects and its batch API.
package lfs

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strconv"
)

// MaxPointerSize is the specification's.
const MaxPointerSize = 1024

// Pointer is what git holds in place of a file's content.
type Pointer struct {
	// OID is the content's SHA-256, in hex.
	OID  string `json:"oid"`
	Size int64  `json:"size"`
}

var pointerText = regexp.MustCompile(`^version https://(?:git-lfs|hawser)\.github\.com/spec/v1\r?\n` +
	`oid sha256:([0-9a-f]{64})\r?\nsize ([0-9]{1,18})\s*$`)

// Parse reports false for any other content, and for a pointer that needs an extension.
func Parse(content []byte) (Pointer, bool) {
	if len(content) > MaxPointerSize {
		return Pointer{}, false
	}
	parts := pointerText.FindSubmatch(content)
	if parts == nil {
		return Pointer{}, false
	}
	size, err := strconv.ParseInt(string(parts[2]), 10, 64)
	return Pointer{OID: string(parts[1]), Size: size}, err == nil
}

// PointerTo returns the pointer of some content.
func PointerTo(content []byte) Pointer {
	return Pointer{OID: fmt.Sprintf("%x", sha256.Sum256(content)), Size: int64(len(content))}
}

// Text is the pointer as git stores it.
func (p Pointer) Text() []byte {
	return fmt.Appendf(nil, "version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize %d\n", p.OID, p.Size)
}
