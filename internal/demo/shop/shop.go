// Package shop is the demo's sample: a small HTTP shop with three failures that
// its tests miss, the Sentry events that they cause, and what a scripted model
// answers to each.
//
// The shop is kept as an archive so that this repository's tools neither build
// it nor find its bugs.
package shop

import (
	_ "embed"

	"golang.org/x/tools/txtar"
)

//go:generate go run ./capture

//go:embed shop.txtar
var archive string

// Files returns the shop's repository. It is checked with `go vet ./...` and
// `go test ./...`, and needs no download.
func Files() []txtar.File { return txtar.Parse([]byte(archive)).Files }
