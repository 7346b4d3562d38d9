// Package testenv lets a test ask for what a plain checkout lacks: a program, recorded payloads, or time.
// AUTOFIXD_TEST_ALL, which CI sets, runs the slow tests and fails those that lack a program.
package testenv

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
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
// part of the repository: AUTOFIXD_TEST_PAYLOADS names it. Nothing can install them, so
// without it the test skips even in CI.
func Payloads(t testing.TB, elem ...string) string {
	t.Helper()
	root := os.Getenv("AUTOFIXD_TEST_PAYLOADS")
	if root == "" {
		t.Skip("AUTOFIXD_TEST_PAYLOADS does not name a folder of recorded payloads")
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

// Variations is for a table whose rows each cost a night. It skips the named subtests, which go the
// same way as one that stays, unless all are asked for.
func Variations(t testing.TB, names ...string) {
	t.Helper()
	for _, name := range names {
		if strings.HasSuffix(t.Name(), "/"+strings.ReplaceAll(name, " ", "_")) {
			Slow(t, "it is a variation of another row")
		}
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

// SameCases is for the TestMain of a package with property tests, which then draw the same cases on
// every run: as many as given in CI, and a fifth otherwise. -rapid.seed and -rapid.checks choose others.
func SameCases(checks int) {
	setFlag("rapid.seed", "1")
	setFlag("rapid.checks", strconv.Itoa(Size(checks/5, checks)))
	setFlag("rapid.nofailfile", "true")
}

// Overlap is for the TestMain of a package whose tests wait for timers, and would leave
// the cores idle. -parallel has the last word.
func Overlap() { setFlag("test.parallel", strconv.Itoa(max(6, runtime.GOMAXPROCS(0)))) }

func setFlag(name, value string) {
	if err := flag.Set(name, value); err != nil {
		panic(err)
	}
}
