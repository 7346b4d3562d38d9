package sandbox

import (
	"bufio"
	"fmt"
	"testing"

	"golang.org/x/sys/unix"

	"autofixd/internal/testenv"
)

func TestOpensItsOwnTerminalsAndNoOthers(t *testing.T) {
	eachPolicy(t, func(f *fixture) {
		f.prints("$ACT terminal", "a\nb\nc\nd")
		master, theirs := openTerminal()
		defer master.Close()
		for _, line := range []string{"echo x >", "exec 3<>", "cat "} {
			f.misses(line + theirs)
		}
		another := f.another().start(`exec 3<>/dev/ptmx; grep tty-index /proc/self/fdinfo/3 | cut -f2; read line`)
		f.misses("exec 3<>/dev/pts/" + must(bufio.NewReader(another.Stdout).ReadString('\n')))
		f.fails("echo x >/dev/tty", "no such device")
		for _, request := range []int{unix.TIOCSTI, unix.TIOCSETD} {
			f.refuses(fmt.Sprint("exec 3<>/dev/ptmx; $ACT call ", unix.SYS_IOCTL, 3, request, 0))
		}
	})
}

func TestTheUsersHomeIsItsOwn(t *testing.T) {
	testenv.Program(t, "getent")
	eachPolicy(t, func(f *fixture) {
		if !f.lacks(FeatureHome) {
			f.prints(`unset HOME; echo ~; getent passwd 0 $(id -u) $(id -un) | cut -d: -f6 | tail -n2 | uniq; id -un 0`,
				f.spec.Home+"\n"+f.spec.Home+"\nroot")
		}
	})
}

func TestSeesItsOwnProcessesWhereProcCanBeMounted(t *testing.T) {
	f := newFixture(t, hostPolicy(t))
	if f.open().policy().Proc {
		f.prints(`test /proc/$$ -ef /proc/self; set -- /proc/[0-9]*; echo $#`, "2") // the keeper and the shell
	} else if f.box.policy().Namespaces && !f.lacks(FeatureProcesses) {
		t.Error("the box does not say that it lacks them")
	}
}

func TestTellsTheJVMOfFoldersThatItWouldNotFind(t *testing.T) {
	spec := Spec{Home: "/work/my home", Temp: "/tmp/own"}
	for _, test := range []struct {
		policy      policy
		given, want string
	}{
		{policy{}, "", ""},
		{policy{Landlock: 9, Namespaces: true, Mounts: true}, "-Xmx1g", "-Xmx1g"},
		{policy{Landlock: 2, Namespaces: true, Container: true, SharedTmp: true}, "", ""},
		{policy{Landlock: 2, Namespaces: true}, "", `-Djava.io.tmpdir="/tmp/own"`},
		{policy{Landlock: 2, Container: true, SharedTmp: true}, "-Xmx1g", `-Duser.home="/work/my home" -Xmx1g`},
	} {
		env := withJavaFolders([]string{javaOptions + "=" + test.given}, spec, test.policy)
		if got := variable(env, javaOptions); got != test.want {
			t.Errorf("%+v: got %q, want %q", test.policy, got, test.want)
		}
	}
}

func TestTheJVMFindsAHomeAndATempFolder(t *testing.T) {
	testenv.Slow(t, "it compiles Java")
	testenv.Program(t, "java")
	eachPolicy(t, func(f *fixture) {
		f.withDaemonsPath().prints(`echo 'class A { public static void main(String[] a) throws Exception {
			java.io.File.createTempFile("own", "").delete(); System.out.print(System.getProperty("user.home")); } }' >A.java
			java -XX:TieredStopAtLevel=1 A.java`, f.spec.Home)
	})
}

func TestRealProgramsUseSocketsAndTerminals(t *testing.T) {
	testenv.Slow(t, "it starts real programs")
	t.Parallel()
	for program, line := range map[string]string{
		"python3": `python3 -c 'import multiprocessing, pty; pty.openpty()
print(multiprocessing.get_context("fork").Manager().list([42])[0])'`,
		// As tsx does, to hear from its child.
		"node": `node -e 'const net = require("net"), path = process.env.TMPDIR + "/ipc.pipe"
			const server = net.createServer(client => { client.end("42"); server.close() })
			server.listen(path, () => net.connect(path).pipe(process.stdout))'`,
	} {
		t.Run(program, func(t *testing.T) {
			t.Parallel()
			testenv.Program(t, program)
			for _, most := range []policy{hostPolicy(t), underDocker()} {
				f := newFixture(t, most).withDaemonsPath()
				f.needNamespaces()
				f.prints(line, "42")
			}
		})
	}
}

func TestACommandIsEndedFirstWhenMemoryRunsOut(t *testing.T) {
	eachPolicy(t, func(f *fixture) { f.prints("cat /proc/self/oom_score_adj", "1000") })
}
