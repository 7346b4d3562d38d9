package daemon

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func residentFiles(t *testing.T) (kilobytes int) {
	t.Helper()
	status, _ := os.ReadFile("/proc/self/status")
	_, rest, _ := strings.Cut(string(status), "RssFile:")
	if _, err := fmt.Sscan(rest, &kilobytes); err != nil {
		t.Skip("this kernel does not say how much of its files a process holds")
	}
	return kilobytes
}

func TestShrinkGivesBackThePagesOfCode(t *testing.T) {
	before := residentFiles(t)
	shrink()
	if after := residentFiles(t); after >= before {
		t.Errorf("%d kB of files are resident, and %d kB were before", after, before)
	}
}
