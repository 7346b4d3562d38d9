package state

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"autofixd/internal/job"
)

const (
	runLock  = "run.lock"
	lockPoll = 50 * time.Millisecond
	// lockGrace outlasts the instant for which Busy holds the lock.
	lockGrace = 500 * time.Millisecond
)

// ErrLocked is in the chain of TryLock's error when another run is going.
var ErrLocked = errors.New("another run holds the lock")

// Lock waits until no other run is going. The kernel frees the lock of a
// process that dies, so none is ever stale.
func (s *Store) Lock(ctx context.Context) (unlock func(), err error) { return s.lock(ctx, runLock) }

// TryLock is Lock without the wait. remedy is what to tell a person if another run is going.
func (s *Store) TryLock(ctx context.Context, remedy string) (unlock func(), err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, lockGrace, &job.Problem{Kind: job.Transient, Err: ErrLocked,
		Cause:  fmt.Sprintf("%v on %s", ErrLocked, s.dir),
		Remedy: remedy})
	defer cancel()
	return s.Lock(ctx)
}

// Busy reports whether a run is going, in any process.
func (s *Store) Busy() (bool, error) {
	busy, err := busyIn(s.dir)
	return busy, s.trouble(err)
}

// RunIsGoingIn is Busy for a data folder whose database stays shut.
func RunIsGoingIn(dir string) bool {
	if !Exists(dir) {
		return false
	}
	busy, _ := busyIn(dir)
	return busy
}

func busyIn(dir string) (bool, error) {
	file := flock.New(filepath.Join(dir, runLock))
	defer file.Close()
	free, err := file.TryRLock()
	return !free, err
}

func (s *Store) lock(ctx context.Context, name string) (func(), error) {
	file := flock.New(filepath.Join(s.dir, name))
	locked, err := file.TryLock()
	if err == nil && !locked {
		locked, err = file.TryLockContext(ctx, lockPoll)
	}
	switch {
	case locked:
		return func() { _ = file.Close() }, nil
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	}
	return nil, s.trouble(err)
}
