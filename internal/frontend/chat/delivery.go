package chat

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/run/progress"
	"autofixd/internal/state/outbox"
	"autofixd/internal/text/redact"
	"autofixd/internal/text/richtext"
)

const (
	// After a crash a message is taken again while Discord still knows its nonce.
	lease = time.Minute
	// No send starts later than this into a pass, so that each ends within the lease.
	lastStart = lease - 2*callTimeout

	firstPause   = 5 * time.Second
	longestPause = 15 * time.Minute
	// refusedPause is short enough to notice a mended permission, and too long to get this host blocked.
	refusedPause = time.Hour
	giveUpAfter  = 3 * 24 * time.Hour
)

// Outbox keeps messages until they are closed. It is called from several goroutines.
type Outbox interface {
	// AddToOutbox ignores a message whose id it has had.
	AddToOutbox(ctx context.Context, entry outbox.Entry) error
	// TakeFromOutbox returns the messages that are due, oldest first. It counts a
	// try, and hides them from other processes for lease.
	TakeFromOutbox(ctx context.Context, lease time.Duration) ([]outbox.Entry, error)
	PostponeEntry(ctx context.Context, entry outbox.Entry, until time.Time) error
	// CloseEntry is for a message that was sent, or given up.
	CloseEntry(ctx context.Context, entry outbox.Entry) error
}

// Delivery takes messages from the outbox to their destinations.
type Delivery struct {
	Outbox   Outbox
	Senders  map[outbox.Destination]Sender
	Scrubber *redact.Scrubber
	Now      func() time.Time
}

// Deliver tries once what is due. Failures are warnings, and leave the message for a later pass.
func (c Delivery) Deliver(ctx context.Context) {
	entries, err := c.Outbox.TakeFromOutbox(ctx, lease)
	if err != nil {
		if ctx.Err() == nil {
			c.warn(ctx, "cannot read the chat messages that wait to be sent: %v", err)
		}
		return
	}
	type place struct {
		to      outbox.Destination
		channel string
	}
	queues := map[place][]outbox.Entry{}
	for _, entry := range entries {
		key := place{entry.To, entry.Channel}
		queues[key] = append(queues[key], entry)
	}
	var group sync.WaitGroup
	for _, queue := range queues {
		group.Go(func() { c.deliverInOrder(ctx, queue) })
	}
	group.Wait()
}

// deliverInOrder sends the messages of one place. Once the place has failed, the
// rest wait with the message that found it out.
func (c Delivery) deliverInOrder(ctx context.Context, queue []outbox.Entry) {
	start := c.Now()
	var resume time.Time
	for _, entry := range queue {
		switch {
		case c.Senders[entry.To] == nil:
			c.warn(ctx, "the chat message %s is dropped, since %s is no longer configured", entry.ID, entry.To)
			c.close(ctx, entry)
		case !resume.IsZero():
			c.postpone(ctx, entry, resume)
		case ctx.Err() != nil || c.Now().Sub(start) > lastStart:
			c.postpone(ctx, entry, c.Now())
		default:
			resume = c.send(ctx, entry)
		}
	}
}

// send returns when the message's place is worth trying again, or zero for at once.
func (c Delivery) send(ctx context.Context, entry outbox.Entry) (resume time.Time) {
	err := c.try(ctx, entry)
	if err == nil {
		c.close(ctx, entry)
		return time.Time{}
	}
	now := c.Now()
	if ctx.Err() != nil {
		c.postpone(ctx, entry, now)
		return now
	}
	if entry.Channel != "" && job.KindOf(err) != job.Transient {
		c.tellMaintainers(ctx, entry, err)
	}
	pause := pauseAfter(err, entry.Tries)
	if now.Sub(entry.Due) >= giveUpAfter {
		c.warn(ctx, "%s The chat message %s is given up after %d days.", sentence(err), entry.ID,
			giveUpAfter/(24*time.Hour))
		c.close(ctx, entry)
		// The next message may be as old, and has its own last try.
		return time.Time{}
	}
	c.warn(ctx, "%s The message is kept, and tried again in %s.", sentence(err), pause.Round(time.Second))
	c.postpone(ctx, entry, now.Add(pause))
	if job.KindOf(err) == job.Lasting {
		return time.Time{}
	}
	return now.Add(pause)
}

// try survives a panic: the message is kept, so it would end the daemon after every restart.
func (c Delivery) try(ctx context.Context, entry outbox.Entry) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = &job.Problem{
				Kind:  job.Lasting,
				Cause: fmt.Sprintf("a bug in autofixd broke a chat message: %v\n%s", fault, debug.Stack()),
			}
		}
	}()
	entry.Message = scrubbed(c.Scrubber, entry.Message)
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	return c.Senders[entry.To].Send(ctx, entry)
}

// tellMaintainers says, once, that a client's channel refuses a message. Discord takes
// commands in channels where the bot may not post, so nothing else would show it.
func (c Delivery) tellMaintainers(ctx context.Context, refused outbox.Entry, why error) {
	message := richtext.Say("A message to a client has not arrived. It is tried again every hour, for three days.")
	message.Add(richtext.Span{Text: why.Error(), Style: richtext.Quoted})
	notice := outbox.Entry{ID: "refused/" + refused.ID, To: refused.To, Message: message, Due: c.Now()}
	if err := c.Outbox.AddToOutbox(ctx, notice); err != nil {
		c.warn(ctx, "cannot tell the maintainers that the chat message %s was refused: %v", refused.ID, err)
	}
}

func pauseAfter(err error, tries int) time.Duration {
	if job.KindOf(err) != job.Transient {
		return refusedPause
	}
	const enoughDoublings = 10
	grown := firstPause << min(max(tries-1, 0), enoughDoublings)
	return min(max(grown, askedPause(err)), longestPause)
}

// What became of a message is saved even during a shutdown, or it would be sent twice.
func (c Delivery) close(ctx context.Context, entry outbox.Entry) {
	if err := c.Outbox.CloseEntry(context.WithoutCancel(ctx), entry); err != nil {
		c.warn(ctx, "cannot note that the chat message %s is done with, so it may be sent again: %v", entry.ID, err)
	}
}

func (c Delivery) postpone(ctx context.Context, entry outbox.Entry, until time.Time) {
	if err := c.Outbox.PostponeEntry(context.WithoutCancel(ctx), entry, until); err != nil {
		c.warn(ctx, "cannot postpone the chat message %s: %v", entry.ID, err)
	}
}

func (c Delivery) warn(ctx context.Context, format string, args ...any) {
	progress.Recordf(ctx, progress.Warning, "%s", c.Scrubber.Hide(fmt.Sprintf(format, args...)))
}
