package sandbox

import (
	"os"
	"strings"
	"testing"

	"autofixd/internal/job"
	"autofixd/internal/testenv"
)

func TestProbeFindsWhatThisHostEnforces(t *testing.T) {
	most := hostPolicy(t)
	got, err := Probe(t.Context(), "")
	if err != nil || got.Mode != ModeAuto || got.Landlock != most.Landlock {
		t.Fatalf("got %+v, %v", got, err)
	}
	// Set where the answer is known, so that a silent fallback cannot pass.
	if want := os.Getenv("AUTOFIXD_TEST_NAMESPACES"); want != "" {
		if got.Namespaces != (want == "yes") {
			t.Errorf("namespaces should be %q: %v", want, got)
		}
	} else if !got.Namespaces {
		testenv.Missing(t, "this host refuses user namespaces")
	}
}

func TestProbeSaysThatModeNoneConfinesNothing(t *testing.T) {
	got, err := Probe(t.Context(), ModeNone)
	if err != nil || !strings.Contains(got.String(), "not confined") || len(got.Costs) != 1 {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestReportNamesEachCost(t *testing.T) {
	for _, test := range []struct {
		policy     policy
		root       bool
		line, cost string
	}{
		{policy{Landlock: 9, Namespaces: true, Mounts: true}, false, "private loopback", ""},
		{policy{Landlock: 2, Namespaces: true, Mounts: true}, false, "ABI 2", ""},
		{policy{Landlock: 9, Mounts: true}, false, "not even loopback", "compose.yaml"},
		{policy{Landlock: 8, Namespaces: true}, false, "ABI 8", "/tmp"},
		{policy{Landlock: 9, Namespaces: true, Mounts: true}, true, "ABI 9", "ordinary user"},
	} {
		got := report(test.policy, test.root)
		if !strings.Contains(got.String(), test.line) || len(got.Costs) != min(len(test.cost), 1) || !strings.Contains(strings.Join(got.Costs, ""), test.cost) {
			t.Errorf("%+v: got %q and %q", test, got, got.Costs)
		}
	}
}

func TestSaysWhatEachHostRefuses(t *testing.T) {
	for _, test := range []struct {
		policy policy
		want   string
	}{
		{policy{}, ""},
		{policy{Landlock: 9, Namespaces: true, Mounts: true, Proc: true}, ""},
		{policy{Landlock: 2, Namespaces: true, Container: true, SharedTmp: true}, "unix_datagrams processes"},
		{policy{Landlock: 9, Namespaces: true, Container: true}, "tmp processes"},
		{policy{Landlock: 4}, "loopback tmp unix_sockets home"},
	} {
		var got []string
		for _, refusal := range test.policy.refused() {
			got = append(got, string(refusal.Feature))
		}
		if strings.Join(got, " ") != test.want {
			t.Errorf("%+v: got %q, want %q", test.policy, got, test.want)
		}
	}
}

func TestRefusesAHostWithoutLandlock(t *testing.T) {
	for version := range landlockOldest {
		spec := newFixture(t, policy{Landlock: landlockOldest}).spec
		_, err := open(t.Context(), spec, policy{Landlock: version, Namespaces: true}, defaultLimits())
		if job.KindOf(err) != job.Misconfigured || !strings.Contains(err.Error(), "container") || !strings.Contains(err.Error(), "sandbox.mode: none") {
			t.Errorf("ABI %d: got %v, want the two ways on", version, err)
		}
	}
}

func TestRefusesABadSpec(t *testing.T) {
	dir := t.TempDir()
	for want, spec := range map[string]Spec{
		`"off"`:    {Mode: "off", Dir: dir, Home: dir, Temp: dir},
		`"."`:      {Dir: ".", Home: dir, Temp: dir},
		`/missing`: {Dir: dir, Home: dir + "/missing", Temp: dir},
		`""`:       {Dir: dir, Home: dir},
	} {
		if _, err := Open(t.Context(), spec); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error that names %s", err, want)
		}
	}
}
