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

// Both programs ignore some of the environment, and use what the sandbox has to stand in for.
func TestRealProgramsFindAnOrdinaryLinux(t *testing.T) {
	t.Parallel()
	hostPolicy(t)
	container := policy{Landlock: landlockOldest, Namespaces: true, Container: true}
	for program, line := range map[string]string{
		"java": `echo 'class A { public static void main(String[] a) throws Exception {
			java.io.File.createTempFile("own", "").delete(); System.out.print(System.getProperty("user.home")); } }' >A.java
			java -XX:TieredStopAtLevel=1 A.java 2>&1`,
		"python3": `python3 -c 'import multiprocessing, os, pty, pwd; pty.openpty()
print(multiprocessing.get_context("fork").Manager().list(pwd.getpwuid(os.getuid()))[5])' 2>&1`,
	} {
		t.Run(program, func(t *testing.T) {
			t.Parallel()
			testenv.Program(t, program)
			f := newFixture(t, container).withDaemonsPath()
			if !f.lacks(FeatureHome) {
				f.prints(line, f.spec.Home)
			}
		})
	}
}
