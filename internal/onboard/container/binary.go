package container

import (
	"debug/elf"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"autofixd/internal/system/disk"
)

// newestGlibc is Debian 12's.
const newestGlibc = "2.36"

// Binary returns an autofixd that runs in the image, or "": the running one, or else
// the one for Linux that lies beside it in a release's archive for macOS.
func Binary(running string) string {
	for _, path := range []string{running, filepath.Join(filepath.Dir(disk.RealPath(running)), "autofixd-linux")} {
		if runsOnDebian(path) {
			return path
		}
	}
	return ""
}

// runsOnDebian is false for a build with cgo on Alpine, on NixOS or against a newer glibc.
func runsOnDebian(path string) bool {
	file, err := elf.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	loader := file.Section(".interp")
	if loader == nil {
		return true
	}
	name, _ := io.ReadAll(loader.Open())
	symbols, err := file.ImportedSymbols()
	return err == nil && strings.HasPrefix(string(name), "/lib") && strings.Contains(string(name), "/ld-linux") &&
		!slices.ContainsFunc(symbols, func(symbol elf.ImportedSymbol) bool {
			return older(newestGlibc, strings.TrimPrefix(symbol.Version, "GLIBC_"))
		})
}
