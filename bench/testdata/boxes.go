package main

// The benchmarks build this file into cmd/autofixd. A sandbox starts its own
// binary three times, so only that binary shows what one costs.

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/sandbox"
)

// `autofixd bench-boxes KIND DIR` runs true in box after box, and prints the
// mean nanoseconds of wall and CPU time for one.
func init() {
	if len(os.Args) != 4 || os.Args[1] != "bench-boxes" {
		return
	}
	kind, dir := os.Args[2], os.Args[3]
	spec := sandbox.Spec{Dir: dir, Home: dir, Temp: dir}
	if kind == "surveyed" {
		spec.Survey = new(sandbox.Survey)
	}
	once := func() error { return benchTrueInBox(spec) }
	if kind == "bwrap" {
		once = func() error {
			if output, err := exec.Command("bwrap", "--unshare-all", "--ro-bind", "/", "/", "--bind", dir, dir, "true").CombinedOutput(); err != nil {
				return fmt.Errorf("%w: %s", err, output)
			}
			return nil
		}
	}
	const boxes = 10
	err := once() // makes the survey
	began, used := time.Now(), benchCPUTime()
	for n := 0; n < boxes && err == nil; n++ {
		err = once()
	}
	if err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
	fmt.Println(int64(time.Since(began)/boxes), int64((benchCPUTime()-used)/boxes))
	os.Exit(0)
}

func benchTrueInBox(spec sandbox.Spec) error {
	box, err := sandbox.Open(context.Background(), spec)
	if err != nil {
		return err
	}
	output, err := box.Run(context.Background(), job.Command{Line: "true"})
	if err == nil && (!output.OK() || !box.PrivateNetwork()) {
		err = fmt.Errorf("true failed, or the box has no namespaces: %s", output.Stderr)
	}
	return errors.Join(err, box.Close())
}

func benchCPUTime() time.Duration {
	var self, children syscall.Rusage
	_, _ = syscall.Getrusage(syscall.RUSAGE_SELF, &self), syscall.Getrusage(syscall.RUSAGE_CHILDREN, &children)
	return time.Duration(self.Utime.Nano() + self.Stime.Nano() + children.Utime.Nano() + children.Stime.Nano())
}
