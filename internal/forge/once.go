package forge

import (
	"context"
	"errors"
	"net"

	"autofixd/internal/system/remote"
)

// ErrMayLand belongs in the chain of a failure after which the forge may still be
// at work on the write, as when its gateway has timed out.
var ErrMayLand = errors.New("the write may still take effect")

// Once returns what find finds, or else what create makes. It looks before every
// try, because a write that seemed to fail may have taken effect. After one that
// may still land it only looks, and leaves writing again to the next run.
func Once[T any](ctx context.Context, policy remote.Policy, find, create func() (*T, error)) (*T, error) {
	var findErr, pending error
	value, err := remote.Retry(ctx, policy, func() (found *T, err error) {
		// find has used its own tries, so its failure goes around Retry.
		found, findErr = find()
		if found != nil || findErr != nil {
			return found, nil
		}
		if pending != nil {
			return nil, pending
		}
		found, err = create()
		if network, ok := errors.AsType[net.Error](err); errors.Is(err, ErrMayLand) || ok && network.Timeout() {
			pending = err
		}
		return found, err
	})
	if findErr != nil {
		return nil, findErr
	}
	return value, err
}
