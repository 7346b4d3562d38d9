package main

import (
	"fmt"
	"slices"
	"syscall"
	"time"
)

// sample is what one side cost in one round. Sizes are in bytes.
type sample struct {
	wall, cpu time.Duration
	peak      int
}

type side func() (sample, error)

// inTurn returns the medians of each side.
func (b bench) inTurn(sides ...side) ([]sample, error) {
	rounds, err := b.alternate(sides...)
	return mediansOf(rounds), err
}

// alternate lets a change of load meet all sides, and returns the rounds of each.
func (b bench) alternate(sides ...side) ([][]sample, error) {
	rounds := make([][]sample, len(sides))
	for range b.rounds {
		for i, run := range sides {
			got, err := run()
			if err != nil {
				return nil, err
			}
			rounds[i] = append(rounds[i], got)
		}
	}
	return rounds, nil
}

func mediansOf(rounds [][]sample) []sample {
	medians := make([]sample, len(rounds))
	for i, all := range rounds {
		medians[i] = sample{
			wall: median(all, func(s sample) time.Duration { return s.wall }),
			cpu:  median(all, func(s sample) time.Duration { return s.cpu }),
			peak: median(all, func(s sample) int { return s.peak }),
		}
	}
	return medians
}

func median[T time.Duration | int](samples []sample, of func(sample) T) T {
	var values []T
	for _, each := range samples {
		values = append(values, of(each))
	}
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

// timed counts the CPU time of this process and of the children that work waits for.
func timed(work func() error) (sample, error) {
	began, used := time.Now(), cpuTime()
	err := work()
	return sample{wall: time.Since(began), cpu: cpuTime() - used}, err
}

func cpuTime() (total time.Duration) {
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		_ = syscall.Getrusage(who, &usage) // fails only for another who
		total += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	return total
}

// noTarget marks a figure that is only reported.
const noTarget = 0

// compare prints ours against theirs, and whether the ratio is at most target.
func compare(what, unit string, ours, theirs, target float64) {
	fmt.Printf("  %-48s %9.1f against %9.1f %-2s %7.2f times", what, ours, theirs, unit, ours/theirs)
	if target != noTarget {
		fmt.Printf("  target %.2f: %s", target, verdict(ours/theirs <= target))
	}
	fmt.Println()
}

func compareTimes(what string, ours, theirs sample, target float64) {
	compare(what+", time", "ms", ours.wall.Seconds()*1e3, theirs.wall.Seconds()*1e3, target)
	compare(what+", CPU", "ms", ours.cpu.Seconds()*1e3, theirs.cpu.Seconds()*1e3, noTarget)
}

func compareMemory(what string, ours, theirs sample, target float64) {
	compare(what+", peak memory", "MB", float64(ours.peak)/1e6, float64(theirs.peak)/1e6, target)
}

func verdict(holds bool) string {
	if holds {
		return "holds"
	}
	return "MISSED"
}
