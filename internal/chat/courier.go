package chat

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/redact"
)

const (
	// After a crash a letter is taken again while Discord still knows its nonce.
	lease = time.Minute
	// No send starts later than this into a pass, so that each ends within the lease.
	lastStart = lease - 2*callTimeout

	firstPause   = 5 * time.Second
	longestPause = 15 * time.Minute
	// refusedPause is short enough to notice a mended permission, and too long to get this host blocked.
	refusedPause = time.Hour
	giveUpAfter  = 3 * 24 * time.Hour
)

// Outbox keeps letters until they are closed. It is called from several goroutines.
type Outbox interface {
	// PostLetter ignores a letter whose id it has had.
	PostLetter(ctx context.Context, letter job.Letter) error
	// TakeLetters returns the letters that are due, oldest first. It counts a
	// try, and hides them from other processes for lease.
	TakeLetters(ctx context.Context, lease time.Duration) ([]job.Letter, error)
	PostponeLetter(ctx context.Context, letter job.Letter, until time.Time) error
	// CloseLetter is for a letter that was sent, or given up.
	CloseLetter(ctx context.Context, letter job.Letter) error
}

// Courier takes letters from the outbox to their destinations.
type Courier struct {
	Outbox   Outbox
	Senders  map[job.Destination]Sender
	Scrubber *redact.Scrubber
	Now      func() time.Time
}

// Deliver tries once what is due. Failures are warnings, and leave the letter for a later pass.
func (c Courier) Deliver(ctx context.Context) {
	letters, err := c.Outbox.TakeLetters(ctx, lease)
	if err != nil {
		if ctx.Err() == nil {
			c.warn(ctx, "cannot read the chat messages that wait to be sent: %v", err)
		}
		return
	}
	type place struct {
		to      job.Destination
		channel string
	}
	queues := map[place][]job.Letter{}
	for _, letter := range letters {
		key := place{letter.To, letter.Channel}
		queues[key] = append(queues[key], letter)
	}
	var group sync.WaitGroup
	for _, queue := range queues {
		group.Go(func() { c.deliverInOrder(ctx, queue) })
	}
	group.Wait()
}

// deliverInOrder sends the letters of one place. Once the place has failed, the
// rest wait with the letter that found it out.
func (c Courier) deliverInOrder(ctx context.Context, queue []job.Letter) {
	start := c.Now()
	var resume time.Time
	for _, letter := range queue {
		switch {
		case c.Senders[letter.To] == nil:
			c.warn(ctx, "the chat message %s is dropped, since %s is no longer configured", letter.ID, letter.To)
			c.close(ctx, letter)
		case !resume.IsZero():
			c.postpone(ctx, letter, resume)
		case ctx.Err() != nil || c.Now().Sub(start) > lastStart:
			c.postpone(ctx, letter, c.Now())
		default:
			resume = c.send(ctx, letter)
		}
	}
}

// send returns when the letter's place is worth trying again, or zero for at once.
func (c Courier) send(ctx context.Context, letter job.Letter) (resume time.Time) {
	err := c.try(ctx, letter)
	if err == nil {
		c.close(ctx, letter)
		return time.Time{}
	}
	now := c.Now()
	if ctx.Err() != nil {
		c.postpone(ctx, letter, now)
		return now
	}
	if letter.Channel != "" && job.KindOf(err) != job.Passing {
		c.tellMaintainers(ctx, letter, err)
	}
	pause := pauseAfter(err, letter.Tries)
	if now.Sub(letter.Due) >= giveUpAfter {
		c.warn(ctx, "%s The chat message %s is given up after %d days.", sentence(err), letter.ID, giveUpAfter/(24*time.Hour))
		c.close(ctx, letter)
		// The next letter may be as old, and has its own last try.
		return time.Time{}
	}
	c.warn(ctx, "%s The message is kept, and tried again in %s.", sentence(err), pause.Round(time.Second))
	c.postpone(ctx, letter, now.Add(pause))
	if job.KindOf(err) == job.Lasting {
		return time.Time{}
	}
	return now.Add(pause)
}

// try survives a panic: the letter is kept, so it would end the daemon after every restart.
func (c Courier) try(ctx context.Context, letter job.Letter) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = &job.Problem{Kind: job.Lasting, Cause: fmt.Sprintf("a bug in autofixd broke a chat message: %v\n%s", fault, debug.Stack())}
		}
	}()
	letter.Message = scrubbed(c.Scrubber, letter.Message)
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	return c.Senders[letter.To].Send(ctx, letter)
}

// tellMaintainers says, once, that a client's channel refuses a letter. Discord takes
// commands in channels where the bot may not post, so nothing else would show it.
func (c Courier) tellMaintainers(ctx context.Context, refused job.Letter, why error) {
	message := job.Say("A message to a client has not arrived. It is tried again every hour, for three days.")
	message.Add(job.Span{Text: why.Error(), Style: job.Quoted})
	notice := job.Letter{ID: "refused/" + refused.ID, To: refused.To, Message: message, Due: c.Now()}
	if err := c.Outbox.PostLetter(ctx, notice); err != nil {
		c.warn(ctx, "cannot tell the maintainers that the chat message %s was refused: %v", refused.ID, err)
	}
}

func pauseAfter(err error, tries int) time.Duration {
	if job.KindOf(err) != job.Passing {
		return refusedPause
	}
	const enoughDoublings = 10
	grown := firstPause << min(max(tries-1, 0), enoughDoublings)
	return min(max(grown, askedPause(err)), longestPause)
}

// What became of a letter is saved even during a shutdown, or it would be sent twice.
func (c Courier) close(ctx context.Context, letter job.Letter) {
	if err := c.Outbox.CloseLetter(context.WithoutCancel(ctx), letter); err != nil {
		c.warn(ctx, "cannot note that the chat message %s is done with, so it may be sent again: %v", letter.ID, err)
	}
}

func (c Courier) postpone(ctx context.Context, letter job.Letter, until time.Time) {
	if err := c.Outbox.PostponeLetter(context.WithoutCancel(ctx), letter, until); err != nil {
		c.warn(ctx, "cannot postpone the chat message %s: %v", letter.ID, err)
	}
}

func (c Courier) warn(ctx context.Context, format string, args ...any) {
	job.Recordf(ctx, job.EventWarning, "%s", c.Scrubber.Hide(fmt.Sprintf(format, args...)))
}
