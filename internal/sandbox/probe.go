package sandbox

import (
	"context"
	"fmt"
	"os"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/text/clip"
)

// Confinement says what the sandbox enforces on this host.
type Confinement struct {
	Mode Mode `json:"mode"`
	// Landlock is the version of the kernel's Landlock ABI, and 0 in ModeNone.
	Landlock int `json:"landlock"`
	// Namespaces means that a box has its own loopback, and that its commands
	// cannot name other processes.
	Namespaces bool `json:"namespaces"`
	// SharedTmp means that boxes which are open at once cannot use the same name in /tmp.
	SharedTmp bool `json:"shared_tmp,omitempty"`
	// Refused lists what commands lack here.
	Refused []Refusal `json:"refused,omitempty"`
	// Costs has whole sentences on what a run should warn of, and the remedy.
	Costs []string `json:"costs,omitempty"`
}

// String is one line.
func (r Confinement) String() string {
	switch {
	case r.Mode == ModeNone:
		return "none: commands are not confined"
	case r.Namespaces:
		return fmt.Sprintf("Landlock ABI %d, seccomp and namespaces: "+
			"commands have a private loopback and no other network", r.Landlock)
	}
	return fmt.Sprintf("Landlock ABI %d and seccomp, without namespaces: commands have no network, not even loopback",
		r.Landlock)
}

// Probe opens a box and runs a command in it.
func Probe(ctx context.Context, mode Mode) (Confinement, error) {
	dir, err := os.MkdirTemp("", "autofixd-probe-")
	if err != nil {
		return Confinement{}, &job.Problem{
			Kind: job.Misconfigured, Err: err,
			Cause:  "cannot make a folder to try the sandbox in: " + err.Error(),
			Remedy: "Set TMPDIR to a writable folder.",
		}
	}
	defer os.RemoveAll(dir)
	box, err := Open(ctx, Spec{
		Mode: mode, Dir: dir, Home: dir, Temp: dir, LittleScratch: true, Cache: &Cache{skip: true},
	})
	if err != nil {
		return Confinement{}, err
	}
	defer box.Close()
	output, err := box.Run(ctx, job.Command{Line: ": >file && command -p chmod 700 file", Timeout: time.Minute})
	switch {
	case ctx.Err() != nil:
		return Confinement{}, ctx.Err()
	case err != nil:
		return Confinement{}, unconfinable(err.Error())
	case !output.OK():
		return Confinement{}, unconfinable(fmt.Sprintf("a trial command ended with code %d: %s", output.ExitCode,
			clip.Line(output.Text(), 300)))
	}
	return report(box.policy(), os.Geteuid() == 0), nil
}

func report(p policy, root bool) Confinement {
	if p.Landlock == 0 {
		return Confinement{Mode: ModeNone, Costs: []string{
			"Model-written commands can read the daemon's secrets, change your files and use the network. " +
				"Remove `sandbox.mode: none` to confine them.",
		}}
	}
	r := Confinement{
		Mode: ModeAuto, Landlock: p.Landlock, Namespaces: p.Namespaces, SharedTmp: p.SharedTmp, Refused: p.refused(),
	}
	for _, refusal := range r.Refused {
		if !refusal.Rare {
			r.Costs = append(r.Costs, refusal.String())
		}
	}
	if root {
		r.Costs = append(r.Costs, "The daemon runs as root, so files that only root may read stay readable if they "+
			"lie deep in /usr or a toolchain. Run it as an ordinary user.")
	}
	return r
}
