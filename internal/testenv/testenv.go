// Package testenv lets a test ask for what a plain checkout lacks. Where it is
// missing the test skips, except in CI, where it fails.
package testenv

import (
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
)

// Program returns the path of a program on PATH.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, name+" is not on PATH")
	}
	return path
}

// Payloads returns a path inside the folder of recorded payloads, which is not
// part of the repository: AUTOFIXD_TEST_PAYLOADS names it.
func Payloads(t testing.TB, elem ...string) string {
	t.Helper()
	root := os.Getenv("AUTOFIXD_TEST_PAYLOADS")
	if root == "" {
		Missing(t, "AUTOFIXD_TEST_PAYLOADS does not name a folder of recorded payloads")
	}
	path := filepath.Join(append([]string{root}, elem...)...)
	if _, err := os.Stat(path); err != nil {
		Missing(t, err.Error())
	}
	return path
}

// All reports whether AUTOFIXD_TEST_ALL asks for every test, in its fullest form.
func All() bool { return os.Getenv("AUTOFIXD_TEST_ALL") != "" }

// Slow skips a test that is slow by its nature, unless all are asked for.
func Slow(t testing.TB, reason string) {
	t.Helper()
	if !All() {
		t.Skip(reason + "; AUTOFIXD_TEST_ALL=1 runs it")
	}
}

// Size chooses between a test's usual form and its fullest.
func Size[T any](usual, full T) T {
	if All() {
		return full
	}
	return usual
}

// Missing ends a test that cannot run here.
func Missing(t testing.TB, reason string) {
	t.Helper()
	if All() {
		t.Fatal(reason)
	}
	t.Skip(reason)
}

// RunSameCases is the TestMain of a package with property tests, which then draw the
// same cases on every run. -rapid.seed and -rapid.checks choose others.
func RunSameCases(m *testing.M, checks int) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", strconv.Itoa(checks)), flag.Set("rapid.nofailfile", "true")); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}
