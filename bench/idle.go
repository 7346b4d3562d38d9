package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"autofixd/internal/state"
)

func (b bench) idle(ctx context.Context) error {
	team := usualTeam()
	team.fixes = 3
	got, err := b.inTurn(func() (got sample, err error) {
		err = b.inWorld(ctx, team, func(w *world) error {
			got.peak, err = w.residentAfterNight(ctx)
			return err
		})
		return got, err
	})
	if err == nil {
		fmt.Printf("  resident: %.1f MB\n", float64(got[0].peak)/1e6)
	}
	return err
}

// residentAfterNight starts the daemon with a night to catch up.
func (w *world) residentAfterNight(ctx context.Context) (int, error) {
	err := w.withStore(ctx, func(store *state.Store) error {
		return store.SetCheckpoint(ctx, state.ScheduleCheckpoint, time.Now().Add(-25*time.Hour))
	})
	if err != nil {
		return 0, err
	}
	cmd := w.command(ctx, "serve")
	log, err := cmd.StderrPipe()
	if err != nil {
		return 0, err
	}
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	var said strings.Builder
	for lines := bufio.NewScanner(io.TeeReader(log, &said)); lines.Scan() &&
		!strings.Contains(lines.Text(), "Waiting for the next run"); {
	}
	time.Sleep(time.Second)
	resident := procBytes(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid), "VmRSS")
	if err := errors.Join(cmd.Process.Signal(os.Interrupt), cmd.Wait()); err != nil {
		return 0, fmt.Errorf("autofixd serve: %w\n%s", err, &said)
	}
	return resident, w.withStore(ctx, func(store *state.Store) error {
		results, err := store.Results(ctx, 1)
		proven := 0
		for _, result := range results {
			if result.Verdict.Proven {
				proven++
			}
		}
		if err == nil && proven != w.fixes {
			err = fmt.Errorf("the night proved %d fixes of %d:\n%s", proven, w.fixes, &said)
		}
		return err
	})
}
