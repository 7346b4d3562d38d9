// Package deploy holds the seccomp profile that compose.yaml names.
package deploy

import _ "embed"

//go:generate go run ./seccompgen

// Seccomp is the profile.
//
//go:embed seccomp.json
var Seccomp string

// SeccompLicence must go wherever the profile does.
//
//go:embed seccomp.LICENSE
var SeccompLicence string
