package sandbox

import (
	"fmt"
	"net"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

func TestReachesNoUnixSocketOutside(t *testing.T) {
	eachPolicy(t, func(f *fixture) {
		reachesNoUnixSocketOutside(f, false)
		reachesNoUnixSocketOutside(f.another(), true)
	})
}

func reachesNoUnixSocketOutside(f *fixture, network bool) {
	f.spec.Network = network
	f.spec.Read = append(f.spec.Read, f.outside)
	path := f.listen("unix", f.outside+"/engine.sock")
	abstract := f.listen("unix", "@"+filepath.Base(f.root))
	defer must(net.ListenPacket("unixgram", f.outside+"/log.sock")).Close()

	f.allows("test -S " + path)
	f.refuses("$ACT dial unix " + path)
	f.refuses("ln -s " + path + " link; $ACT dial unix link")
	f.refuses("cd " + f.outside + "; $ACT dial unix engine.sock")
	f.misses("$ACT dial unix " + f.listen("unix", f.scratchName(tmpFolder)))
	f.refuses("$ACT datagram " + f.outside + "/log.sock")
	f.fails("$ACT dial unix "+abstract, "connection refused", "operation not permitted")
	f.refuses("$ACT serve unix " + f.outside + "/new.sock")
	f.refuses("ln -s " + f.outside + " folder; $ACT serve unix folder/new.sock")
	if !f.lacks(FeatureUnixSockets) {
		f.fails("$ACT reconnect own.sock "+path, "none connected")
	}
}

func TestReachesNoUnixSocketOfAnotherBox(t *testing.T) {
	eachPolicy(t, func(f *fixture) {
		if f.lacks(FeatureUnixSockets) {
			return
		}
		other := f.another()
		other.refuses("$ACT dial unix " + f.serve("unix", `"$TMPDIR/own.sock"`))
		if f.box.PrivateNetwork() {
			other.fails("$ACT dial unix "+f.serve("unix", "@own"), "connection refused")
		}
		if !f.lacks(FeatureTmp) && f.box.policy().Namespaces {
			other.misses("$ACT dial unix " + f.serve("unix", f.scratchName(tmpFolder)))
		}
	})
}

func TestUnixSocketsWorkInItsOwnFolders(t *testing.T) {
	eachPolicy(t, func(f *fixture) {
		f.spec.Read = append(f.spec.Read, f.outside)
		f.allows(fmt.Sprint("$ACT pair ", unix.SOCK_STREAM))
		if f.most.Landlock < landlockSockets {
			f.refuses(fmt.Sprint("$ACT pair ", unix.SOCK_RAW))
			f.refuses(fmt.Sprint("$ACT socket ", unix.AF_UNIX, unix.SOCK_DGRAM))
		}
		if f.lacks(FeatureUnixSockets) {
			f.refuses(`$ACT serve unix "$TMPDIR/own.sock"`)
			return
		}
		addresses := []string{f.spec.Temp + "/own.sock", "relative.sock"}
		if f.box.PrivateNetwork() {
			addresses = append(addresses, "@own")
		}
		if !f.lacks(FeatureTmp) && f.box.policy().Namespaces {
			addresses = append(addresses, f.scratchName(tmpFolder))
		}
		for _, address := range addresses {
			if got := f.serve("unix", address); got != address {
				f.Errorf("serving %s printed %q", address, got)
			}
			f.prints("$ACT dial unix "+address, "hello")
			f.fails("$ACT serve unix "+address, "already in use")
		}
		f.prints("umask 077; $ACT pass; stat -c %a packets", "packets piped\n700")
		f.fails("$ACT dial unix missing.sock", "no such file")
		f.fails("touch plain; $ACT dial unix plain", "connection refused")
	})
}
