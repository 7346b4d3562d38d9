package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

const sampleEvery = 20 * time.Millisecond

// watch runs cmd, and samples the memory of all its processes together.
func watch(cmd *exec.Cmd) (got sample, err error) {
	began := time.Now()
	if err := cmd.Start(); err != nil {
		return got, err
	}
	ended, peak := make(chan struct{}), make(chan int)
	go func() {
		for most := 0; ; {
			select {
			case <-ended:
				peak <- most
				return
			case <-time.After(sampleEvery):
				most = max(most, familyMemory(strconv.Itoa(cmd.Process.Pid)))
			}
		}
	}()
	err = cmd.Wait()
	got.wall, got.cpu = time.Since(began), cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime()
	close(ended)
	got.peak = <-peak
	return got, err
}

// timedCommand leaves memory out, since sampling it would slow a large program.
func timedCommand(cmd *exec.Cmd) (sample, error) { return timed(cmd.Run) }

// familyMemory sums proportional set sizes, so a page that processes share counts once.
func familyMemory(pid string) int {
	total := procBytes("/proc/"+pid+"/smaps_rollup", "Pss")
	lists, _ := filepath.Glob("/proc/" + pid + "/task/*/children")
	for _, list := range lists {
		for child := range strings.FieldsSeq(procText(list)) {
			total += familyMemory(child)
		}
	}
	return total
}

// procText is empty for a process that has ended.
func procText(path string) string {
	text, _ := os.ReadFile(path)
	return string(text)
}

func procField(path, name string) string {
	for line := range strings.Lines(procText(path)) {
		if key, value, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == name {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

func procBytes(path, name string) int {
	kibibytes, _ := strconv.Atoi(strings.TrimSuffix(procField(path, name), " kB"))
	return kibibytes << 10
}
