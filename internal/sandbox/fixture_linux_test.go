package sandbox

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/testenv"
)

const secret = "hunter2-canary"

// fixture is a box in a private folder, beside a folder that it must not touch.
type fixture struct {
	*testing.T
	root, outside string
	spec          Spec
	most          policy
	limits        limits
	box           *Box
}

// elsewhere is a place for a fixture that a box's own /tmp does not cover.
const elsewhere = "/var/tmp"

// testCache spares each test a root daemon's search of the system.
var testCache Cache

// testLimits keep the stock of a box without mounts quick to make, and to use up.
func testLimits() limits {
	limits := defaultLimits()
	limits.Spares = fewSpares
	return limits
}

func newFixture(t *testing.T, most policy) *fixture {
	t.Helper()
	return newFixtureIn(t, elsewhere, most)
}

func newFixtureIn(t *testing.T, parent string, most policy) *fixture {
	t.Helper()
	// Short, because the path of a Unix socket is.
	root := must(os.MkdirTemp(parent, "box"))
	t.Cleanup(func() { _ = os.RemoveAll(root) })
	f := &fixture{T: t, root: root, outside: root + "/outside", most: most, limits: testLimits()}
	f.spec = Spec{
		Dir: root + "/work/project/tree", Home: root + "/work/project/home", Temp: root + "/work/project/temp",
		Parent: root + "/work/project", Read: []string{must(os.Executable())}, Deny: []string{root + "/work"},
		Env: []string{"ACT=" + must(os.Executable()) + " " + actFlag, "PATH=/usr/bin:/bin"}, Cache: &testCache,
	}
	if most.Landlock == 0 {
		f.spec.Mode = ModeNone
	}
	for _, dir := range append(f.spec.writable(), f.outside) {
		check(os.MkdirAll(dir, 0o700))
	}
	return f
}

func hostPolicy(t *testing.T) policy {
	t.Helper()
	if landlockVersion() < landlockOldest {
		testenv.Missing(t, "this kernel has no Landlock")
	}
	return fullPolicy()
}

// underDocker is what Docker with AppArmor allows on Debian 12.
func underDocker() policy { return policy{Landlock: landlockOldest, Namespaces: true, Container: true} }

// eachPolicy runs a test on this kernel as it is and as the lesser hosts that the
// sandbox accepts, with its folders under /tmp and elsewhere.
func eachPolicy(t *testing.T, test func(*fixture)) {
	t.Parallel()
	type host struct {
		parent string
		most   policy
	}
	newest := hostPolicy(t).Landlock
	hosts := map[string]host{
		"newest":                {elsewhere, fullPolicy()},
		"oldest without mounts": {tmpFolder, underDocker()},
	}
	if testenv.All() {
		maps.Copy(hosts, map[string]host{
			"newest under tmp":          {tmpFolder, fullPolicy()},
			"newest without proc":       {elsewhere, policy{Landlock: newest, Namespaces: true, Mounts: true, Sealed: true}},
			"newest without mounts":     {tmpFolder, policy{Landlock: newest, Namespaces: true, Container: true}},
			"newest without namespaces": {elsewhere, policy{Landlock: newest}},
			"oldest":                    {elsewhere, policy{Landlock: landlockOldest, Namespaces: true, Mounts: true, Proc: true}},
			"oldest without namespaces": {tmpFolder, policy{Landlock: landlockOldest, Container: true}},
		})
	}
	for name, host := range hosts {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			host.most.Container = host.most.Container || host.most.Mounts && inContainer()
			test(newFixtureIn(t, host.parent, host.most))
		})
	}
}

// withDaemonsPath undoes the short PATH that makes a box quicker to open.
func (f *fixture) withDaemonsPath() *fixture {
	f.spec.Env = slices.DeleteFunc(f.spec.Env, func(entry string) bool { return strings.HasPrefix(entry, "PATH=") })
	return f
}

// another is a fixture on the same kind of host.
func (f *fixture) another() *fixture { return newFixtureIn(f.T, filepath.Dir(f.root), f.most) }

// lacks reports whether the box says that it refuses a feature.
func (f *fixture) lacks(feature Feature) bool { return f.open().policy().lacks(feature) }

// covered means that the box's own /tmp hides the fixture, but for what the box was given.
func (f *fixture) covered() bool { return f.open().policy().Mounts && within(f.root, tmpFolder) }

// eachMode adds ModeNone.
func eachMode(t *testing.T, test func(*fixture)) {
	t.Run("none", func(t *testing.T) {
		t.Parallel()
		test(newFixture(t, policy{}))
	})
	eachPolicy(t, test)
}

func (f *fixture) open() *Box {
	f.Helper()
	if f.box == nil {
		box, err := open(f.Context(), f.spec, f.most, f.limits)
		if err != nil {
			f.Fatal(err)
		}
		f.Cleanup(func() { _ = box.Close() })
		f.box = box
	}
	return f.box
}

func (f *fixture) needNamespaces() {
	f.Helper()
	if !f.open().policy().Namespaces {
		testenv.Missing(f, "this host refuses user namespaces")
	}
}

func (f *fixture) run(command job.Command) job.Output {
	f.Helper()
	output, err := f.open().Run(f.Context(), command)
	if err != nil {
		f.Fatalf("%s: %v", command.Line, err)
	}
	return output
}

func (f *fixture) start(line string) *Process {
	f.Helper()
	process, err := f.open().Start(f.Context(), job.Command{Line: line})
	if err != nil {
		f.Fatalf("%s: %v", line, err)
	}
	f.Cleanup(process.Stop)
	return process
}

func (f *fixture) allows(line string) string {
	f.Helper()
	output := f.run(job.Command{Line: "set -e; " + line})
	if !output.OK() {
		f.Errorf("%s: exit code %d: %s", line, output.ExitCode, output.Text())
	}
	return strings.TrimSpace(output.Stdout)
}

func (f *fixture) prints(line, want string) {
	f.Helper()
	if got := f.allows(line); got != want {
		f.Errorf("%s: printed %q, want %q", line, got, want)
	}
}

// fails wants one of the reasons, so that a mistake in the line does not pass for a refusal.
func (f *fixture) fails(line string, reasons ...string) {
	f.Helper()
	output := f.run(job.Command{Line: line, Env: []string{"LC_ALL=C"}})
	for _, reason := range reasons {
		if !output.OK() && strings.Contains(strings.ToLower(output.Stderr), reason) && !strings.Contains(output.Text(), secret) {
			return
		}
	}
	f.Errorf("%s: exit code %d and %q, want one of %q", line, output.ExitCode, output.Text(), reasons)
}

func (f *fixture) refuses(line string) {
	f.Helper()
	reasons := []string{"permission denied", "operation not permitted"}
	if f.open().policy().Sealed || f.covered() {
		reasons = append(reasons, "read-only file system")
	}
	if f.covered() {
		reasons = append(reasons, "no such file")
	}
	f.fails(line, reasons...)
}

// file makes a file under the fixture's root, in folders that everyone may read.
func (f *fixture) file(name, content string, mode os.FileMode) string {
	path := filepath.Join(f.root, name)
	check(os.MkdirAll(filepath.Dir(path), 0o755))
	check(os.WriteFile(path, []byte(content), mode))
	return path
}

func (f *fixture) eventually(what string, done func() bool) {
	f.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			f.Fatalf("gave up waiting until %s", what)
		}
	}
}

// sleeper is a command that can be told from every other process on the host.
type sleeper string

func newSleeper() sleeper { return sleeper(fmt.Sprintf("sleep 300.%d", rand.Int32())) }

func (s sleeper) count() int {
	want, count := []byte(strings.ReplaceAll(string(s), " ", "\x00")+"\x00"), 0
	for _, path := range must(filepath.Glob("/proc/[0-9]*/cmdline")) {
		if line, _ := os.ReadFile(path); bytes.Equal(line, want) {
			count++
		}
	}
	return count
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func TestAsAnOrdinaryUser(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("the other tests already run as one")
	}
	testenv.Slow(t, "it runs most tests again")
	t.Parallel()
	const uid = 54321 // has no entry in /etc/passwd
	dir := must(os.MkdirTemp(elsewhere, "user"))
	defer os.RemoveAll(dir)
	check(os.Chown(dir, uid, uid))
	syscall.ForkLock.RLock() // a child that held the copy open would make it "text file busy"
	check(os.WriteFile(dir+"/test", must(os.ReadFile("/proc/self/exe")), 0o755))
	syscall.ForkLock.RUnlock()
	cmd := exec.CommandContext(t.Context(), dir+"/test", "-test.v", "-test.timeout=9m",
		// What differs for a user is the same under every policy, so these two stand for a host and a container.
		"-test.skip=TestReal(Toolchains|Programs)|TestTheJVM|/^(none|newest|oldest|.*_namespaces|.*_proc|newest_without_mounts)$")
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "HOME="+dir, "TMPDIR="+dir, "GOCOVERDIR="+dir)
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: uid, Gid: uid}}
	output, err := cmd.CombinedOutput()
	if err != nil || !bytes.Contains(output, []byte("--- PASS")) {
		t.Fatalf("%v\n%s", err, output)
	}
}
