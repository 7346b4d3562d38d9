package acp

import (
	"sync"
	"time"
)

// clock counts down the time that the agent has for its work. It stands still
// between rounds, and while any question waits for a person.
type clock struct {
	mu      sync.Mutex
	left    time.Duration
	waiting int
	// expire is nil between rounds, and timer while the clock stands still.
	expire  func()
	timer   *time.Timer
	started time.Time
}

func (c *clock) start(expire func()) { c.change(func() { c.expire = expire }) }

func (c *clock) stop() { c.change(func() { c.expire = nil }) }

func (c *clock) pause() (resume func()) {
	c.change(func() { c.waiting++ })
	return func() { c.change(func() { c.waiting-- }) }
}

func (c *clock) change(apply func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.timer != nil {
		c.timer.Stop()
		c.left, c.timer = c.left-time.Since(c.started), nil
	}
	if apply(); c.expire != nil && c.waiting == 0 {
		c.started, c.timer = time.Now(), time.AfterFunc(c.left, c.expire)
	}
}
