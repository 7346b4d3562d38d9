// Package expect has the assertions that the tests of many packages share.
package expect

import (
	"errors"
	"reflect"
	"strings"

	"autofixd/internal/job"
)

// Tester is a test, or one case of a property test.
type Tester interface {
	Helper()
	Errorf(format string, args ...any)
	Fatalf(format string, args ...any)
}

// NoError ends the test at an error.
func NoError(t Tester, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// Equal compares deeply.
func Equal[T any](t Tester, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

// Text wants each of the parts in text.
func Text(t Tester, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

// NoText wants none of the parts in text.
func NoText(t Tester, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q should not be in:\n%s", part, text)
		}
	}
}

// Failure wants an error of a kind that says each of the parts.
func Failure(t Tester, err error, kind job.ProblemKind, parts ...string) {
	t.Helper()
	if err == nil || job.KindOf(err) != kind {
		t.Fatalf("got %v, want an error of kind %d", err, kind)
	}
	Text(t, err.Error(), parts...)
}

// Problem is Failure for an error that must tell the user a remedy.
func Problem(t Tester, err error, kind job.ProblemKind, parts ...string) {
	t.Helper()
	problem, ok := errors.AsType[*job.Problem](err)
	if !ok || problem.Kind != kind || problem.Remedy == "" {
		t.Fatalf("got %v, want a problem of kind %d with a remedy", err, kind)
	}
	Text(t, err.Error(), parts...)
}
