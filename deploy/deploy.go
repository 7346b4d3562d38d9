// Package deploy holds the seccomp profile that compose.yaml names.
package deploy

//go:generate go run ./seccompgen
