package progress

import "context"

// Decision is the answer to whether a command may run.
type Decision string

// The decisions. Only Approved lets it run.
const (
	Approved Decision = "approved"
	Denied   Decision = "denied"
	// Unattended means that no terminal and no page was there to ask.
	Unattended Decision = "unattended"
	// Stopped means that the run ended while the question waited.
	Stopped Decision = "stopped"
)

// Asker puts a command before a person, and waits.
type Asker func(ctx context.Context, command string) Decision

type askerKey struct{}

// WithAsker returns a context whose questions go to asker. Like the recorder, it
// belongs to the run.
func WithAsker(ctx context.Context, asker Asker) context.Context {
	return context.WithValue(ctx, askerKey{}, asker)
}

// Ask asks whether a command may run.
func Ask(ctx context.Context, command string) Decision {
	if asker, ok := ctx.Value(askerKey{}).(Asker); ok {
		return asker(ctx, command)
	}
	return Unattended
}
