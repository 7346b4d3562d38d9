// Package harness has what the built-in fixer and an outside agent both work
// within: the repository's guidance, the clock and the view of the change.
package harness

import (
	"sync"
	"time"
)

// Clock counts down the time that a fixer has for its work. It stands still
// between rounds, and while any question waits for a person.
type Clock struct {
	mu      sync.Mutex
	left    time.Duration
	waiting int
	// expire is nil between rounds, and timer while the clock stands still.
	expire  func()
	timer   *time.Timer
	started time.Time
}

// NewClock returns a clock that stands still.
func NewClock(limit time.Duration) *Clock { return &Clock{left: limit} }

// Start calls expire if the time runs out before Stop.
func (c *Clock) Start(expire func()) { c.change(func() { c.expire = expire }) }

// Stop ends a round.
func (c *Clock) Stop() { c.change(func() { c.expire = nil }) }

// Pause holds the clock while a question waits.
func (c *Clock) Pause() (resume func()) {
	c.change(func() { c.waiting++ })
	return func() { c.change(func() { c.waiting-- }) }
}

func (c *Clock) change(apply func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.timer != nil {
		c.timer.Stop()
		c.left, c.timer = c.left-time.Since(c.started), nil
	}
	switch apply(); {
	case c.expire == nil || c.waiting > 0:
	case c.left <= 0:
		c.expire()
	default:
		c.started, c.timer = time.Now(), time.AfterFunc(c.left, c.expire)
	}
}
