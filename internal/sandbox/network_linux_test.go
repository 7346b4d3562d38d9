package sandbox

import (
	"bufio"
	"fmt"
	"net"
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
		f.another().fails("$ACT dial tcp "+service, "connection refused")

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
