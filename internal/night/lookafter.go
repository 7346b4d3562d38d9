package night

import "context"

// lookAfter tends what earlier runs opened, before anything new is started. It
// returns an error only to end the visit.
func (v *visit) lookAfter(ctx context.Context) error {
	v.confirm(ctx)
	v.reviseOpen(ctx)
	return context.Cause(ctx)
}
