package sandbox

import "slices"

// Feature is something that works on an ordinary Linux and can be refused in a box.
type Feature string

// The features that depend on the host.
const (
	FeatureLoopback      Feature = "loopback"
	FeatureTmp           Feature = "tmp"
	FeatureTmpNames      Feature = "tmp_names"
	FeatureUnixSockets   Feature = "unix_sockets"
	FeatureUnixDatagrams Feature = "unix_datagrams"
	FeatureHome          Feature = "home"
	FeatureProcesses     Feature = "processes"
)

// Refusal is a feature that commands lack on this host.
type Refusal struct {
	Feature Feature `json:"feature"`
	// What and Remedy are whole sentences.
	What   string `json:"what"`
	Remedy string `json:"remedy"`
	// Rare means that few projects would notice, so that a run need not warn of it.
	Rare bool `json:"rare,omitempty"`
}

func (r Refusal) String() string { return r.What + " " + r.Remedy }

const namespacesRemedy = "Allow user namespaces: in Docker, use the seccomp profile that compose.yaml names."

func (p policy) lacks(feature Feature) bool {
	return slices.ContainsFunc(p.refused(), func(refusal Refusal) bool { return refusal.Feature == feature })
}

func (p policy) refused() []Refusal {
	if p.Landlock == 0 {
		return nil
	}
	var all []Refusal
	add := func(applies bool, refusal Refusal) {
		if applies {
			all = append(all, refusal)
		}
	}
	add(!p.Namespaces && !p.Network, Refusal{
		Feature: FeatureLoopback,
		What:    "Tests that listen on or connect to localhost fail, and so do services and outside agents.",
		Remedy:  namespacesRemedy,
	})
	add(!p.Mounts && !p.SharedTmp && p.Container, Refusal{
		Feature: FeatureTmp,
		What:    "Commands cannot write to /tmp by name, because autofixd itself cannot.",
		Remedy:  "Give the container a writable /tmp, such as a tmpfs or an emptyDir.",
	})
	add(!p.Mounts && !p.Container, Refusal{
		Feature: FeatureTmp,
		What: "Commands cannot write to /tmp by name: this host allows no mounts, " +
			"and shares /tmp with your programs.",
		Remedy: "Use $TMPDIR, run autofixd in its container, or allow mounts in user namespaces.",
	})
	add(p.CrowdedTmp, Refusal{
		Feature: FeatureTmpNames,
		What:    "Another autofixd in this container has files in /tmp, and a test that wants the same name will fail.",
		Remedy:  "Wait until its run has ended, or use a container of its own: `docker compose run`.",
	})
	add(!p.Namespaces && p.Landlock < landlockSockets, Refusal{
		Feature: FeatureUnixSockets,
		What:    "Commands cannot use Unix sockets, even in their own folders.",
		Remedy:  namespacesRemedy,
	})
	add(p.Namespaces && p.Landlock < landlockSockets, Refusal{
		Feature: FeatureUnixDatagrams, Rare: true,
		What:   "Commands cannot make Unix datagram sockets, because this kernel cannot limit where they send.",
		Remedy: "Use a stream socket or UDP on localhost, or a kernel with Landlock ABI 9.",
	})
	add(!p.Namespaces, Refusal{
		Feature: FeatureHome, Rare: true,
		What:   "Programs that ignore HOME, such as ssh, find a home that they cannot use.",
		Remedy: namespacesRemedy,
	})
	add(p.Namespaces && !p.Proc, Refusal{
		Feature: FeatureProcesses, Rare: true,
		What: "ps, pgrep and /proc/$$ show other process ids than a command's own, " +
			"because /proc cannot be mounted here.",
		Remedy: "Use $! and /proc/self, or run autofixd outside a container.",
	})
	return all
}
