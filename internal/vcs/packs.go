package vcs

import (
	"bytes"
	"context"
	"crypto/sha1"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/idxfile"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/storage/filesystem"
)

const (
	// soundFile lists the packs' files that have matched their checksums, each as it then was.
	soundFile = "sound"
	// wholeFile lists them as they were when HEAD's files were all there.
	wholeFile = "whole"
	// Each fetch leaves a pack. Once mostSmallPacks are under smallPack bytes, they become one.
	mostSmallPacks, smallPack = 20, 4 << 20
)

func packFolder(gitDir string) string { return filepath.Join(gitDir, "objects", "pack") }

// addPack has git index a pack, which go-git does with several times the CPU and all of it in memory.
func addPack(ctx context.Context, store *filesystem.Storage, pack io.Reader) error {
	gitDir := store.Filesystem().Root()
	file, err := os.CreateTemp(packFolder(gitDir), "tmp_*.pack")
	if err != nil {
		return err
	}
	_, err = io.Copy(file, pack)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	var complaint bytes.Buffer
	git := exec.CommandContext(ctx, "git", "index-pack", file.Name())
	// It reads no config, not even that of a repository around the work folder.
	git.Env = []string{"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_DIR=" + os.DevNull, "LC_ALL=C"}
	git.Stderr = &complaint
	hash, err := git.Output()
	if errors.Is(err, exec.ErrNotFound) {
		return noGit()
	}
	if err != nil {
		return fmt.Errorf("%w: %s", err, bytes.TrimSpace(complaint.Bytes()))
	}
	from := strings.TrimSuffix(file.Name(), ".pack")
	to := filepath.Join(packFolder(gitDir), "pack-"+string(bytes.TrimSpace(hash)))
	defer store.Reindex()
	if err := errors.Join(os.Chmod(from+".pack", 0o644), os.Chmod(from+".idx", 0o644)); err != nil {
		return err
	}
	if err := errors.Join(os.Rename(from+".idx", to+".idx"), os.Rename(from+".pack", to+".pack")); err != nil {
		return err
	}
	// Newer versions of git write one, and go-git would not delete it with its pack.
	_ = os.Remove(from + ".rev")
	return nil
}

// packs returns their paths, without an extension.
func (m *Mirror) packs() (packs []string, _ error) {
	entries, err := os.ReadDir(packFolder(m.dir))
	for _, entry := range entries {
		if name := entry.Name(); strings.HasPrefix(name, "pack-") {
			packs = append(packs, filepath.Join(packFolder(m.dir), strings.TrimSuffix(name, filepath.Ext(name))))
		}
	}
	return slices.Compact(packs), err
}

// describePacks has a line for each pack and index, which changes if it is written or lost.
func (m *Mirror) describePacks() (lines []byte) {
	packs, _ := m.packs()
	for _, pack := range packs {
		for _, file := range []string{pack + ".idx", pack + ".pack"} {
			lines = append(lines, filepath.Base(file)...)
			if info, err := os.Stat(file); err == nil {
				lines = fmt.Appendf(lines, " %d %d", info.Size(), info.ModTime().UnixNano())
			}
			lines = append(lines, '\n')
		}
	}
	return lines
}

// packsSound reports whether each pack has its index and both match their checksums.
// A file is read only once, unless it has been written since.
func (m *Mirror) packsSound() bool {
	known, _ := os.ReadFile(filepath.Join(m.dir, soundFile)) // without it, all are read
	now := m.describePacks()
	for line := range bytes.Lines(now) {
		name, _, _ := strings.Cut(strings.TrimSpace(string(line)), " ")
		if !bytes.Contains(known, line) && !endsWithChecksum(filepath.Join(packFolder(m.dir), name)) {
			return false
		}
	}
	if !bytes.Equal(now, known) {
		_ = os.WriteFile(filepath.Join(m.dir, soundFile), now, 0o644)
	}
	return true
}

func endsWithChecksum(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return false
	}
	sum := sha1.New()
	if _, err := io.CopyN(sum, file, info.Size()-sha1.Size); err != nil {
		return false
	}
	trailer, err := io.ReadAll(file)
	return err == nil && bytes.Equal(trailer, sum.Sum(nil))
}

// joinSmallPacks keeps lookups quick. A kill leaves objects twice, or half a pack, which packsSound notices.
func (m *Mirror) joinSmallPacks() error {
	packs, err := m.packs()
	packs = slices.DeleteFunc(packs, func(pack string) bool {
		info, err := os.Stat(pack + ".pack")
		return err != nil || info.Size() >= smallPack
	})
	if err != nil || len(packs) < mostSmallPacks {
		return err
	}
	var hashes []plumbing.Hash
	for _, pack := range packs {
		if hashes, err = appendObjects(hashes, pack+".idx"); err != nil {
			return err
		}
	}
	plumbing.HashesSort(hashes)
	writer, err := m.fetched.PackfileWriter()
	if err != nil {
		return err
	}
	// A window of one keeps the deltas that exist and looks for no more.
	joined, err := packfile.NewEncoder(writer, m.fetched, false).Encode(slices.Compact(hashes), 1)
	if err := errors.Join(err, writer.Close()); err != nil {
		return err
	}
	for _, pack := range packs {
		if filepath.Base(pack) != "pack-"+joined.String() {
			err = errors.Join(err, os.Remove(pack+".pack"), os.Remove(pack+".idx"))
		}
	}
	return err
}

func appendObjects(hashes []plumbing.Hash, indexFile string) ([]plumbing.Hash, error) {
	content, err := os.ReadFile(indexFile)
	if err != nil {
		return nil, err
	}
	index := idxfile.NewMemoryIndex()
	if err := idxfile.NewDecoder(bytes.NewReader(content)).Decode(index); err != nil {
		return nil, err
	}
	for _, names := range index.Names {
		for name := range slices.Chunk(names, sha1.Size) {
			hashes = append(hashes, plumbing.Hash(name))
		}
	}
	return hashes, nil
}
