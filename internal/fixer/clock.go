package fixer

import "time"

// clock counts down the time that the fixer has for its work.
type clock struct {
	left    time.Duration
	started time.Time
	timer   *time.Timer
}

// start calls expire if the time runs out before stop.
func (c *clock) start(expire func()) {
	if c.left <= 0 {
		expire()
	}
	c.started, c.timer = time.Now(), time.AfterFunc(c.left, expire)
}

func (c *clock) stop() {
	c.timer.Stop()
	c.left -= time.Since(c.started)
}
