package sandbox

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// processStatus is a process as /proc shows it, whose ids are the daemon's,
// not those of a PID namespace.
type processStatus struct {
	pid, parent, group, threads int
}

func readStatus(pid int) (processStatus, bool) {
	text, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	// The name, in brackets, can hold anything; see proc_pid_stat(5) for the rest.
	fields := strings.Fields(string(text[bytes.LastIndexByte(text, ')')+1:]))
	if err != nil || len(fields) < 18 {
		return processStatus{}, false
	}
	number := func(i int) int {
		n, _ := strconv.Atoi(fields[i])
		return n
	}
	return processStatus{pid: pid, parent: number(1), group: number(2), threads: number(17)}, true
}

func descendants(ancestor int) []processStatus {
	entries, _ := os.ReadDir("/proc")
	children := map[int][]processStatus{}
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			if status, ok := readStatus(pid); ok && pid != ancestor {
				children[status.parent] = append(children[status.parent], status)
			}
		}
	}
	found := children[ancestor]
	for i := 0; i < len(found); i++ {
		found = append(found, children[found[i].pid]...)
	}
	return found
}

// hostTasks counts the processes and threads of the whole machine.
func hostTasks() int {
	text, _ := os.ReadFile("/proc/loadavg")
	_, rest, _ := strings.Cut(string(text), "/")
	var total int
	_, _ = fmt.Sscan(rest, &total)
	return total
}

// hasMoreTasks reports whether the caller's descendants are over a limit. The
// kernel's own limit does not bind root.
func hasMoreTasks(limit int) bool {
	if total := hostTasks(); total > 0 && total <= limit {
		return false
	}
	link, _ := os.Readlink("/proc/self")
	self, err := strconv.Atoi(link)
	if err != nil {
		return false
	}
	for _, process := range descendants(self) {
		limit -= process.threads
	}
	return limit < 0
}

// adoptOrphans keeps a process that leaves its parent among the caller's descendants.
func adoptOrphans() error { return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

func killDescendants(ownNamespace bool) {
	if ownNamespace && os.Getpid() == 1 {
		_ = unix.Kill(-1, unix.SIGKILL)
		return
	}
	for _, process := range descendants(os.Getpid()) {
		// The starter made a session, so no group here has a stranger in it, and
		// a whole group dies at once however fast it forks.
		if process.group > 1 {
			_ = unix.Kill(-process.group, unix.SIGKILL)
		}
		_ = unix.Kill(process.pid, unix.SIGKILL)
	}
}
