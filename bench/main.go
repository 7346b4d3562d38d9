// Command bench measures autofixd against its peers, in turn on one machine,
// and prints each ratio beside its target. Run it in the checkout:
//
//	go run ./bench [-rounds N] [name...]
//
// It exits with 1 if something could not be measured, but not for a missed target.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"autofixd/internal/workspace"
)

// bench is what the benchmarks share.
type bench struct {
	dir, binary string
	rounds      int
}

type benchmark struct {
	name, work string
	run        func(bench, context.Context) error
}

func benchmarks() []benchmark {
	return []benchmark{
		{"fix", "one scripted fix, against Grok Build and OpenCode", bench.fix},
		{"fill", "fill a workspace of 10,000 files, against git worktree add", bench.fill},
		{"stage", "stage one edit among 10,000 tracked and 50,000 ignored files, against git", bench.stage},
		{"scale", "a night with ten times as much, against the usual size", bench.scale},
		{"idle", "serve, idle after a night", bench.idle},
	}
}

func main() {
	rounds := flag.Int("rounds", 3, "how often each side runs; the median counts")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "Usage: go run ./bench [-rounds N] [name...]")
		for _, each := range benchmarks() {
			fmt.Fprintf(os.Stderr, "  %-8s %s\n", each.name, each.work)
		}
		flag.PrintDefaults()
	}
	flag.Parse()
	chosen := slices.DeleteFunc(benchmarks(), func(b benchmark) bool {
		return flag.NArg() > 0 && !slices.Contains(flag.Args(), b.name)
	})
	if *rounds < 1 || len(chosen) < flag.NArg() {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(chosen, *rounds); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(chosen []benchmark, rounds int) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	dir, err := os.MkdirTemp("", "autofixd-bench-")
	if err != nil {
		return err
	}
	defer func() { _ = workspace.Remove(dir) }()
	b := bench{dir: dir, binary: filepath.Join(dir, "autofixd"), rounds: rounds}
	if err := b.build(ctx); err != nil {
		return err
	}
	fmt.Printf("%d cores, %s, Linux %s, median of %d rounds. The model is scripted.\n",
		runtime.NumCPU(), procField("/proc/cpuinfo", "model name"),
		strings.TrimSpace(procText("/proc/sys/kernel/osrelease")), rounds)
	var unmeasured []string
	for _, each := range chosen {
		fmt.Printf("\n%s: %s (load %s)\n", each.name, each.work, strings.Fields(procText("/proc/loadavg"))[0])
		if err := each.run(b, ctx); ctx.Err() != nil {
			return context.Cause(ctx)
		} else if err != nil {
			fmt.Println("  NOT MEASURED:", err)
			unmeasured = append(unmeasured, each.name)
		}
	}
	if len(unmeasured) > 0 {
		return errors.New("not measured in full: " + strings.Join(unmeasured, ", "))
	}
	return nil
}

// build makes the binary as a release does.
func (b bench) build(ctx context.Context) error {
	list := exec.CommandContext(ctx, "go", "list", "-m", "-f", "{{.Dir}}", "autofixd")
	listed, err := list.Output()
	if err != nil {
		return fmt.Errorf("run this inside the checkout, with go on PATH: %w", err)
	}
	build := exec.CommandContext(ctx, "go", "build", "-ldflags", "-s -w", "-o", b.binary, "./cmd/autofixd")
	build.Dir, build.Env, build.Stderr = strings.TrimSpace(string(listed)), append(os.Environ(),
		"CGO_ENABLED=0"), os.Stderr
	if err := build.Run(); err != nil {
		return fmt.Errorf("build autofixd: %w", err)
	}
	return nil
}
