//go:build linux

// Command seccompgen writes Docker's default seccomp profile, with one rule
// added for the sandbox, and its licence into the current folder.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/moby/profiles/seccomp"
	"github.com/opencontainers/runtime-spec/specs-go"
	"golang.org/x/sys/unix"
)

const module = "github.com/moby/profiles/seccomp"

const notice = `seccomp.json is the default profile of %s %s,
Copyright The Moby Authors, changed by adding its last rule. It is under the
licence below. "go generate ./deploy" writes both files.

`

func main() {
	files, err := generate()
	if err != nil {
		log.Fatal(err)
	}
	for name, content := range files {
		if err := os.WriteFile(name, content, 0o644); err != nil {
			log.Fatal(err)
		}
	}
}

func generate() (map[string][]byte, error) {
	profile := seccomp.DefaultProfile()
	profile.Syscalls = append(profile.Syscalls, &seccomp.Syscall{
		Comment: "autofixd: the sandbox starts in new user, PID, IPC and network namespaces",
		LinuxSyscall: specs.LinuxSyscall{
			Names:  []string{"clone"},
			Action: specs.ActAllow,
			// The flags in the mask must be clear, so the other namespaces stay refused.
			Args: []specs.LinuxSeccompArg{
				{Value: unix.CLONE_NEWNS | unix.CLONE_NEWUTS | unix.CLONE_NEWCGROUP, Op: specs.OpMaskedEqual},
			},
		},
		// These take clone's arguments in another order.
		Excludes: &seccomp.Filter{Arches: []string{"s390", "s390x"}},
	})
	text, err := json.MarshalIndent(profile, "", "\t")
	if err != nil {
		return nil, err
	}
	found, err := exec.Command("go", "list", "-m", "-f", "{{.Version}} {{.Dir}}", module).Output()
	if err != nil {
		return nil, fmt.Errorf("find %s: %w", module, err)
	}
	version, dir, _ := strings.Cut(strings.TrimSpace(string(found)), " ")
	licence, err := os.ReadFile(filepath.Join(dir, "LICENSE"))
	if err != nil {
		return nil, err
	}
	return map[string][]byte{
		"seccomp.json":    append(text, '\n'),
		"seccomp.LICENSE": append(fmt.Appendf(nil, notice, module, version), licence...),
	}, nil
}
