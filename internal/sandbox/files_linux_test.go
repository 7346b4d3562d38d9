package sandbox

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"autofixd/internal/job"
)

func TestWritesOnlyItsOwnFolders(t *testing.T) {
	eachPolicy(t, func(f *fixture) {
		readable := f.file("mirror/object", "object", 0o644)
		f.spec.Read = append(f.spec.Read, filepath.Dir(readable))
		f.prints(`for dir in . "$HOME" "$TMPDIR"; do mkdir $dir/sub; echo a >$dir/sub/a; ln $dir/sub/a $dir/b; mkfifo $dir/pipe; done
			mv "$TMPDIR/sub" moved; echo b >/dev/null; head -c1 /dev/urandom >/dev/zero; cat moved/a >/dev/stdout`, "a")
		f.prints(`name=/dev/shm/`+filepath.Base(f.root)+`; echo shared >$name; cat $name; rm $name`, "shared")

		f.refuses("echo x >" + f.outside + "/new")
		f.refuses("mkdir ../sibling")
		f.refuses("echo x >>" + readable)
		f.refuses("rm -f " + readable)
		f.refuses("ln -s " + readable + " link; echo x >link")
		f.refuses("$ACT truncate " + readable)
		f.refuses("$ACT empty " + readable)
		f.refuses("echo x >/proc/self/comm")
		f.fails("ln "+readable+" hard", "cross-device")
		f.prints("cat "+readable, "object")
		f.prints("echo long >own; $ACT truncate own; cat own", "l")
	})
}

func TestReadsOnlyWhatItIsGiven(t *testing.T) {
	eachPolicy(t, func(f *fixture) {
		config := f.file("shared/app/autofixd.yaml", secret, 0o644)
		state := f.file("shared/app/data/state.db", secret, 0o644)
		token := f.file("shared/token", secret, 0o644)
		check(os.Symlink(token, f.outside+"/token-link"))
		check(os.Symlink(config, f.root+"/shared/config-link"))
		beside := f.file("shared/app/README", "readme", 0o644)
		objects := f.file("work/mirror/objects/pack", "pack", 0o600)
		f.spec.Read = append(f.spec.Read, f.root+"/shared", filepath.Dir(objects), config, f.root+"/missing")
		f.spec.Deny = append(f.spec.Deny, config, filepath.Dir(state), f.outside+"/token-link", f.root+"/shared/app/.env")

		f.allows("cat /etc/passwd /proc/self/status /proc/cpuinfo; ls /usr/bin")
		f.prints("cat "+beside+" "+objects, "readmepack")
		for _, path := range []string{
			config, state, token, f.root + "/shared/config-link",
			f.file("shared/app/.env", secret, 0o644), // made after the box opened
			f.file("work/mirror/config", secret, 0o644),
			f.file("work/other/tree/main.go", secret, 0o644),
			f.file("outside/file", secret, 0o644),
		} {
			f.refuses("cat " + path)
		}
		f.refuses("ls " + filepath.Dir(state))
	})
}

func TestRefusesToHideWhatCommandsCanWrite(t *testing.T) {
	f := newFixture(t, hostPolicy(t))
	f.spec.Deny = []string{f.spec.Dir + "/.env"}
	if _, err := Open(t.Context(), f.spec); job.KindOf(err) != job.Misconfigured {
		t.Errorf("got %v, want a misconfiguration", err)
	}
}

func TestChangesAttributesOnlyOfItsOwnFiles(t *testing.T) {
	eachPolicy(t, func(f *fixture) {
		other := f.file("mirror/object", "object", 0o644)
		f.spec.Read = append(f.spec.Read, filepath.Dir(other))
		acts := []string{"chown", "fchown", "futimes", "utimes", "chmod-proc", "fchmod"}
		if unix.Setxattr(other, "user.other", nil, 0) == nil {
			acts = append(acts, "setxattr", "fsetxattr", "removexattr")
		}
		var before, after unix.Stat_t
		check(unix.Stat(other, &before))

		f.allows("echo x >own; ln -s " + other + " link; ln -s " + filepath.Dir(other) + " folder")
		for _, act := range acts {
			f.allows("$ACT " + act + " own")
			f.refuses("$ACT " + act + " " + other)
		}
		for _, path := range []string{other, "link", "folder/object", "../../../mirror/object", "..", f.outside} {
			f.refuses("chmod 777 " + path)
		}
		f.refuses("touch -d 2001-01-01 " + other)
		f.refuses("$ACT chattr " + other)
		check(unix.Stat(other, &after))
		if after.Ctim != before.Ctim {
			f.Errorf("the file changed from %+v to %+v", before, after)
		}
		own := must(os.Stat(f.spec.Dir + "/own"))
		if own.Mode() != 0o606 || !own.ModTime().Equal(time.Unix(3, 4)) {
			f.Errorf("own file has mode %v and time %v", own.Mode(), own.ModTime())
		}

		f.prints(`mkdir -p a/b; touch -d @1000 a/b/c; ln -s c a/b/link; touch -h link; chmod -R 750 a "$HOME" "$TMPDIR" .
			cp -a a "$HOME/copy"; tar c a | (cd "$TMPDIR"; tar xp); stat -c '%a %Y' "$HOME/copy/b/c" "$TMPDIR/a/b/c"`, "750 1000\n750 1000")
		f.fails("$ACT utimes missing", "no such file")
	})
}

func TestSetsTimesOnlyOfItsOwnFiles(t *testing.T) {
	eachPolicy(t, func(f *fixture) {
		outside := f.file("outside/file", "", 0o644)
		others := []string{outside, f.outside, f.file("work/project/git/index", "", 0o644),
			f.root + "/work/project/git", f.file("work/project/inventory", "", 0o644), f.root + "/work"}
		f.allows("ln -s " + outside + " link")
		others = append(others, f.file("work/later/file", "", 0o644))
		for _, path := range append([]string{"link", "../git/index", "/proc/self/root" + outside}, others...) {
			// Under /tmp, "no such file" is what a box is told of what it was not given.
			f.fails("$ACT utimes "+path, "read-only file system", "not permitted", "no such file", "too many levels")
		}
		for _, path := range others {
			if must(os.Stat(path)).ModTime().Equal(time.Unix(3, 4)) {
				f.Errorf("%s got the box's time", path)
			}
		}
		f.prints(`set -- own "$HOME/own" "$TMPDIR/own"; touch -d @1000 "$@"; stat -c %Y "$@" | uniq`, "1000")
	})
}

func TestLinksFilesBetweenItsFoldersAndSealsTheHostWhereThatAllows(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		name   string
		change func(*fixture)
		sealed bool
	}{
		{"all in the parent", func(*fixture) {}, true},
		{"a temp folder beside it", func(f *fixture) { f.spec.Temp = f.outside }, false},
		{"no parent", func(f *fixture) { f.spec.Parent = "" }, false},
		{"a grandparent", func(f *fixture) { f.spec.Parent = f.root + "/work" }, false},
	} {
		f := newFixture(t, hostPolicy(t))
		test.change(f)
		f.prints(`touch -d @1000 "$HOME/a"; ln "$HOME/a" "$TMPDIR/b"; ln "$TMPDIR/b" c; stat -c '%h %Y' c`, "3 1000")
		if got := f.open().policy(); got.Sealed != (test.sealed && got.Mounts) {
			t.Errorf("%s: got %+v", test.name, got)
		}
	}
}

func TestTheDaemonLendsNoRightWhenItChangesAFile(t *testing.T) {
	eachPolicy(t, func(f *fixture) {
		f.prints("touch own; chmod 6755 own; stat -c %a own", "755")
		f.refuses("chown 1:1 own")
		f.fails("$ACT trusted own", "not supported")
	})
}

func TestKeepsToItsFoldersWhenAnotherBoxTakesTheirPaths(t *testing.T) {
	eachPolicy(t, func(first *fixture) {
		first.allows(`echo first >file; echo first >"$HOME/cache"`)
		project := filepath.Dir(first.spec.Dir)
		check(os.Rename(project, project+".parked"))
		check(os.MkdirAll(first.spec.Dir, 0o700))
		check(os.MkdirAll(first.spec.Home, 0o700))
		second := &fixture{T: first.T, root: first.root, spec: first.spec, most: first.most, limits: first.limits}
		second.spec.Temp = first.outside
		second.prints(`ls "$HOME"; echo `+secret+` >file`, "")

		theirs := first.spec.Dir + "/file"
		if first.covered() {
			// There the old paths still lead to its own folders.
			first.prints("chmod 700 "+theirs+"; cat "+theirs+` "$HOME/cache"`, "first\nfirst")
		} else {
			for _, line := range []string{"cat ", "echo x >", "chmod 777 "} {
				first.refuses(line + theirs)
			}
			first.refuses(`echo x >"$HOME/cache"`)
		}
		first.prints("chmod 600 file; cat file", "first")
		second.refuses("cat " + project + ".parked/home/cache")

		check(os.Rename(project, project+".second"))
		check(os.Rename(project+".parked", project))
		first.prints("chmod 644 "+theirs+"; cat "+theirs+` "$HOME/cache"`, "first\nfirst")
	})
}

func TestGivesAwayNoneOfRootsAccess(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("needs a daemon that runs as root")
	}
	etc := must(os.MkdirTemp("/etc", "autofixd-test-"))
	t.Cleanup(func() { _ = os.RemoveAll(etc) })
	check(os.Chmod(etc, 0o755))
	check(os.MkdirAll(etc+"/a/b/c/d", 0o755))
	check(os.Mkdir(etc+"/private", 0o700))
	hidden := map[string]os.FileMode{"shadow": 0o640, "a/b/c/d/key": 0o600, "private/key": 0o644}
	for name, mode := range hidden {
		check(os.WriteFile(filepath.Join(etc, name), []byte(secret), mode))
	}
	check(os.WriteFile(etc+"/public", []byte("public"), 0o644))
	cache := new(Cache)
	tool := newFixture(t, hostPolicy(t))
	key := tool.file("tool/lib/key", secret, 0o600)
	program := tool.file("tool/bin/tool", "", 0o755)
	eachPolicy(t, func(f *fixture) {
		f.spec.Cache = cache
		strangers := f.file("granted/file", secret, 0o600)
		check(os.Chown(strangers, 54321, 54321))
		f.spec.Read = append(f.spec.Read, strangers)
		f.spec.Env = append(f.spec.Env, "PATH=/usr/bin:/bin:"+filepath.Dir(program))

		f.prints("cat "+etc+"/public "+program, "public")
		for name := range hidden {
			f.refuses("cat " + filepath.Join(etc, name))
		}
		f.refuses("cat " + key)
		f.refuses("cat " + strangers)
		f.refuses("ls " + etc + "/private")
	})
}
