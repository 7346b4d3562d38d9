// Package must is for the steps of a test that only set it up. It panics, and so works in any goroutine.
package must

// Get returns a call's value, and panics at its error.
func Get[T any](value T, err error) T {
	Do(err)
	return value
}

// Do panics at an error.
func Do(err error) {
	if err != nil {
		panic(err)
	}
}
