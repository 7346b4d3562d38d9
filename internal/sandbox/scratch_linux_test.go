package sandbox

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"autofixd/internal/job"
	"autofixd/internal/testenv"
)

// scratchName is a path in /tmp or /dev/shm that no other test uses.
func (f *fixture) scratchName(folder string) string {
	return filepath.Join(folder, filepath.Base(f.root)+"-own")
}

// misses is refuses for a file that mounts hide altogether.
func (f *fixture) misses(line string) {
	f.Helper()
	if f.open().policy().Mounts {
		f.fails(line, "no such file", "permission denied", "operation not permitted")
	} else {
		f.refuses(line)
	}
}

// eachScratchFolder gives a test a name in each folder that the box can write by name.
func eachScratchFolder(t *testing.T, test func(f *fixture, name string)) {
	eachPolicy(t, func(f *fixture) {
		if f.lacks(FeatureTmp) {
			f.refuses("echo x >" + f.scratchName(tmpFolder))
			f.refuses("mkdir " + f.scratchName(tmpFolder))
		} else {
			test(f, f.scratchName(tmpFolder))
		}
		// The same code serves both.
		if testenv.All() || f.lacks(FeatureTmp) {
			test(f, f.scratchName(shmFolder))
		}
	})
}

func TestWritesScratchFoldersByName(t *testing.T) {
	eachScratchFolder(t, func(f *fixture, name string) {
		line := `umask 027; echo one >N; echo two >>N; cat N; stat -c %a N
			chmod 600 N; touch -d @1000 N; stat -c '%a %Y' N
			ln -s N link; chmod 640 link; rm link; (cd $(dirname N); chmod 604 $(basename N)); stat -c %a N
			ln N N.hard; rm N; ln -s N.hard N.soft; cat N.soft; echo new >N; mv N N.hard; cat N.soft; rm N.hard N.soft
			mkdir -p N/a/b; printf '#!/bin/sh\necho ran' >N/a/b/run; chmod -R 700 N; N/a/b/run; mv N N.moved; N.moved/a/b/run
			mv N.moved/a/b/run N; N; mv N N.moved/back; rmdir N.moved 2>/dev/null || echo full; rm -r N.moved
			mkfifo N; echo piped >N & cat N; wait; ls $(dirname N) | grep -c $(basename N); rm N; test ! -e N`
		f.prints(strings.ReplaceAll(line, "N", name), "one\ntwo\n640\n600 1000\n604\none\ntwo\nnew\nran\nran\nran\nfull\npiped\n1")
		f.prints(strings.ReplaceAll("$ACT outlive N; mkdir -p N/a; $ACT remove N; test ! -e N", "N", name), "open mapped")
	})
}

func TestLeavesNothingInScratchFoldersForAnotherBox(t *testing.T) {
	eachScratchFolder(t, func(f *fixture, name string) {
		first, other := f.another(), f.another()
		first.allows(strings.ReplaceAll("echo "+secret+" >N; mkdir -p N.dir/in; cp N N.dir/in/file; chmod 500 N.dir/in N.dir", "N", name))
		for _, line := range []string{"cat N", "cat N.dir/in/file", "ls N.dir", "chmod 777 N", "rm N", "mv N N.mine", "mkdir N.dir/new"} {
			other.misses(strings.ReplaceAll(line, "N", name))
		}
		first.prints("cat "+name, secret)
		check(first.box.Close())
		if left := must(filepath.Glob(name + "*")); len(left) > 0 {
			f.Errorf("left on the host: %q", left)
		}
		other.prints("mkdir "+name+".dir; ls "+name+".dir", "")
	})
}

func TestABoxThatIsSetAsideLeavesItsNamesToTheNext(t *testing.T) {
	eachScratchFolder(t, func(f *fixture, name string) {
		fixer, clean := f.another(), f.another()
		spell := strings.NewReplacer("N", name).Replace
		fixer.allows(spell("mkdir N; echo fixer >N/file; chmod 500 N"))
		check(fixer.box.SetAside())
		fixer.run(job.Command{Line: spell("touch N.late")})
		clean.prints(spell("test ! -e N; test ! -e N.late; mkdir N; echo clean >N/file"), "")
		fixer.run(job.Command{Line: spell("echo spoilt >N/file; echo spoilt >N/more")})
		clean.prints(spell("cat N/*"), "clean")
		check(clean.box.Close())
		fixer.box.BringBack()
		fixer.prints(spell("stat -c %a N; ls N; touch N.again"), "500\nfile")
	})
}

func TestClearsWhatAKilledDaemonLeftInScratchFoldersAndNothingElse(t *testing.T) {
	most := policy{Landlock: hostPolicy(t).Landlock, Namespaces: true, Container: true}
	f, living := newFixture(t, most), newFixture(t, most)
	name := f.scratchName(tmpFolder)
	living.allows("echo living >" + name + ".living")
	daemon := f.daemon(strings.ReplaceAll("mkdir N.dir; ln -s x N.link; touch N.file N; sleep 300", "N", name))
	check(daemon.Start())
	f.eventually("the files are made", func() bool { return exists(name) })
	check(daemon.Process.Kill())
	_ = daemon.Wait()
	check(errors.Join(os.Remove(name), os.WriteFile(name, nil, 0o600)))
	defer os.Remove(name)

	// Another test's box may have begun to clear them.
	f.open()
	f.eventually("only the host's new file and the living box's are left", func() bool {
		return slices.Equal(must(filepath.Glob(name+"*")), []string{name, name + ".living"})
	})
	if !f.lacks(FeatureTmpNames) {
		t.Error("the box does not say that another has names in /tmp")
	}
	// A stock of a command's making could list the host's files.
	f.refuses("mkdir " + filepath.Join(tmpFolder, stockPrefix+"forged"))
	for _, shared := range f.box.jail.shared {
		f.refuses("echo x >>" + shared.stock.record.Name())
	}
}

func TestASharedTmpHoldsOnlySoManyEntries(t *testing.T) {
	t.Parallel()
	f := newFixture(t, policy{Landlock: hostPolicy(t).Landlock, Container: true})
	name := f.scratchName(tmpFolder)
	f.allows("touch " + name + "{1..16}")
	f.fails("touch "+name, "no space left")
	f.allows("rm " + name + "1; touch " + name)
}

func TestLeavesTheHostsScratchFilesAlone(t *testing.T) {
	eachScratchFolder(t, func(f *fixture, name string) {
		box := f.another()
		for _, path := range []string{name + ".before", name + ".during"} {
			check(os.WriteFile(path, []byte(secret), 0o666))
			defer os.Remove(path)
			for _, line := range []string{"cat N", "rm N", "chmod 600 N", "mv N N.mine", "$ACT truncate N"} {
				box.misses(strings.ReplaceAll(line, "N", path))
			}
			// With mounts these make the box's own files.
			box.run(job.Command{Line: strings.ReplaceAll("echo x >N; echo x >N.mine; mv -f N.mine N; ln N N.hard", "N", path)})
		}
		check(box.box.Close())
		left := must(filepath.Glob(name + "*"))
		for _, path := range left {
			if text := must(os.ReadFile(path)); string(text) != secret {
				f.Errorf("%s holds %q", path, text)
			}
		}
		if len(left) != 2 {
			f.Errorf("the host has %q, want its own two files", left)
		}
	})
}

func TestWhatItIsGivenUnderTmpKeepsItsNames(t *testing.T) {
	f := newFixtureIn(t, tmpFolder, hostPolicy(t))
	f.file("tools/v1/bin/tool", "#!/bin/sh\necho tool", 0o755)
	f.file("data/file", "data", 0o644)
	byLink := f.scratchName(tmpFolder)
	check(os.Symlink("v1", f.root+"/tools/current"))
	check(os.Symlink(f.root+"/data", byLink))
	defer os.Remove(byLink)
	check(os.Symlink(f.spec.Home, f.outside+"/home"))
	f.spec.Home = f.outside + "/home"
	f.spec.Read = append(f.spec.Read, byLink)
	f.spec.Env = append(f.spec.Env, "PATH=/usr/bin:/bin:"+f.root+"/tools/current/bin")
	f.prints("tool; cat "+byLink+`/file; touch "$HOME/file"; pwd -P`, "tool\ndata"+f.spec.Dir)
	f.refuses("touch " + byLink + "/new")
}

// The daemon gets a signal whenever a child ends, and more from Go's scheduler. Linux 6.1 shows the fault.
func TestASignalToTheDaemonSpoilsNoCall(t *testing.T) {
	hostPolicy(t)
	f := newFixture(t, underDocker())
	process := f.start("$ACT reopen /tmp 2>&1")
	tasks := must(os.ReadDir("/proc/self/task"))
	for ended := false; !ended; {
		for _, task := range tasks {
			_ = unix.Tgkill(os.Getpid(), must(strconv.Atoi(task.Name())), unix.SIGURG)
		}
		select {
		case <-process.done:
			ended = true
		case <-time.After(time.Millisecond):
		}
	}
	if got := string(must(io.ReadAll(process.Stdout))); got != "" {
		t.Errorf("got %q", got)
	}
}
