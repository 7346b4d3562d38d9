// Command bench measures autofixd against its peers, in turn on one machine,
// and prints each ratio beside its target. Run it in the checkout:
//
//	go run ./bench [flags] [name...]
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
	options
}

type options struct {
	rounds int
	// checkout, config and commit name the application of the headline, and one of its fixes.
	checkout, config, commit string
}

type benchmark struct {
	name, work string
	run        func(bench, context.Context) error
}

func benchmarks() []benchmark {
	return []benchmark{
		{"night", "a whole fix on the application in -checkout, against its commands by hand", bench.night},
		{"copies", "what 50,000 installed files add to a fix, against one cp -a", bench.copies},
		{"unpack", "tar x of 50,000 files in the sandbox, against outside", bench.unpack},
		{"clone", "fetch 20,000 commits and a file of 100 MB, against git clone --bare", bench.clone},
		{"fix", "one scripted fix, against Grok Build, OpenCode and mini-swe-agent", bench.fix},
		{"fill", "fill a workspace of 10,000 files, against git worktree add", bench.fill},
		{"stage", "stage one edit among 10,000 tracked and 50,000 ignored files, against git", bench.stage},
		{"scale", "a night with ten times as much, against the usual size", bench.scale},
		{"idle", "serve, idle after a night", bench.idle},
	}
}

func main() {
	if len(os.Args) == 4 && os.Args[1] == fetchRole {
		exitOn(fetchInto(context.Background(), os.Args[2], os.Args[3]))
		return
	}
	var given options
	flag.IntVar(&given.rounds, "rounds", 3, "how often each side runs; the median counts")
	flag.StringVar(&given.checkout, "checkout", "", "a checkout of your application, for night")
	flag.StringVar(&given.config, "config", "", "a config with its commands, if not its autofixd.yaml")
	flag.StringVar(&given.commit, "commit", "HEAD", "a fix in it that came with a test")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "Usage: go run ./bench [flags] [name...]")
		for _, each := range benchmarks() {
			fmt.Fprintf(os.Stderr, "  %-8s %s\n", each.name, each.work)
		}
		flag.PrintDefaults()
	}
	flag.Parse()
	chosen := slices.DeleteFunc(benchmarks(), func(b benchmark) bool {
		return flag.NArg() > 0 && !slices.Contains(flag.Args(), b.name) || b.name == "night" && given.checkout == ""
	})
	if given.rounds < 1 || len(chosen) < flag.NArg() {
		flag.Usage()
		os.Exit(2)
	}
	exitOn(run(chosen, given))
}

func exitOn(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(chosen []benchmark, given options) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	dir, err := os.MkdirTemp("", "autofixd-bench-")
	if err != nil {
		return err
	}
	defer func() { _ = workspace.Remove(dir) }()
	b := bench{dir: dir, binary: filepath.Join(dir, "autofixd"), options: given}
	if err := b.build(ctx); err != nil {
		return err
	}
	fmt.Printf("%d cores, %s, Linux %s, median of %d rounds. The model is scripted.\n",
		runtime.NumCPU(), procField("/proc/cpuinfo", "model name"),
		strings.TrimSpace(procText("/proc/sys/kernel/osrelease")), b.rounds)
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
