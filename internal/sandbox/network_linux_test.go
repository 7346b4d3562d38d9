package sandbox

import (
	"bufio"
	"fmt"
	"net"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"autofixd/internal/job"
)

// listen serves outside the box.
func (f *fixture) listen(network, address string) string {
	listener := must(net.Listen(network, address))
	f.Cleanup(func() { _ = listener.Close() })
	go greet(listener)
	return listener.Addr().String()
}

// serve serves inside the box.
func (f *fixture) serve(network, address string) string {
	f.Helper()
	line, _ := bufio.NewReader(f.start("$ACT serve " + network + " " + address + " 2>&1").Stdout).ReadString('\n')
	return strings.TrimSpace(line)
}

func TestHasItsOwnLoopbackOrNoNetwork(t *testing.T) {
	eachPolicy(t, func(f *fixture) {
		outside := f.listen("tcp", loopbackAddress)
		f.refuses(fmt.Sprint("$ACT socket ", unix.AF_VSOCK, unix.SOCK_STREAM))
		if !f.open().PrivateNetwork() {
			f.refuses("$ACT dial tcp " + outside)
			f.refuses(fmt.Sprint("$ACT socket ", unix.AF_INET, unix.SOCK_DGRAM))
			f.refuses(fmt.Sprint("$ACT socket ", unix.AF_INET6, unix.SOCK_STREAM))
			if _, err := f.box.Listen(); job.KindOf(err) != job.Misconfigured {
				f.Errorf("Listen: got %v, want a misconfiguration", err)
			}
			return
		}
		f.fails("$ACT dial tcp "+outside, "connection refused")
		f.prints("$ACT interfaces", "lo")
		service := f.serve("tcp", loopbackAddress)
		f.prints("$ACT dial tcp "+service, "hello")
		newFixture(f.T, f.most).fails("$ACT dial tcp "+service, "connection refused")

		listener := must(f.box.Listen())
		defer listener.Close()
		go greet(listener)
		f.prints("$ACT dial tcp "+listener.Addr().String(), "hello")
	})
}

func TestSetupHasTheNetwork(t *testing.T) {
	eachMode(t, func(f *fixture) {
		f.spec.Network = true
		f.prints("$ACT dial tcp "+f.listen("tcp", loopbackAddress), "hello")
		listener := must(f.box.Listen())
		defer listener.Close()
		go greet(listener)
		f.prints("$ACT dial tcp "+listener.Addr().String(), "hello")
		if f.box.PrivateNetwork() {
			f.Error("the network is said to be private")
		}
	})
}

func TestReachesNoUnixSocketOutside(t *testing.T) {
	for _, network := range []bool{false, true} {
		t.Run(fmt.Sprint("network ", network), func(t *testing.T) {
			eachPolicy(t, func(f *fixture) {
				f.spec.Network = network
				f.spec.Read = append(f.spec.Read, f.outside)
				path := f.listen("unix", f.outside+"/engine.sock")
				abstract := f.listen("unix", "@"+filepath.Base(f.root))
				defer must(net.ListenPacket("unixgram", f.outside+"/log.sock")).Close()

				f.refuses("$ACT dial unix " + path)
				f.refuses("ln -s " + path + " link; $ACT dial unix link")
				f.refuses("$ACT datagram " + f.outside + "/log.sock")
				f.fails("$ACT dial unix "+abstract, "connection refused", "operation not permitted")
			})
		})
	}
}

func TestUnixSocketsInsideWorkWhereTheKernelCanTellThemApart(t *testing.T) {
	eachPolicy(t, func(f *fixture) {
		f.allows(fmt.Sprint("$ACT pair ", unix.SOCK_STREAM))
		if f.most.Landlock < landlockSockets {
			f.refuses(`$ACT serve unix "$TMPDIR/own.sock"`)
			f.refuses(fmt.Sprint("$ACT pair ", unix.SOCK_RAW))
			return
		}
		f.prints("$ACT dial unix "+f.serve("unix", `"$TMPDIR/own.sock"`), "hello")
		if f.box.PrivateNetwork() {
			f.prints("$ACT dial unix "+f.serve("unix", "@own"), "hello")
		}
	})
}
