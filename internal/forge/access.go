package forge

import (
	"context"
	"fmt"
	"net/http"
	"time"
)

// expiryNotice is how long before a token expires each run warns of it.
const expiryNotice = 14 * 24 * time.Hour

// Inspector is a forge that can describe its token. The local forge is none.
type Inspector interface {
	// Access only reads. It describes rights that are too few, where ListOwn refuses them.
	Access(ctx context.Context) (Access, error)
}

// Access is what a token is and may do in one repository.
type Access struct {
	// Account is a user name, and Role its role in the forge's own word.
	Account, Role string
	// Scopes is nil where the forge does not tell them.
	Scopes []string
	// Expires is zero for a token that does not, or where the forge does not tell.
	Expires time.Time
	// CanMerge means that, going by the role and by what the forge tells of the
	// default branch, nothing would stop the token from merging.
	CanMerge bool
	// Public means that people outside the team can read the repository.
	Public bool
	// Archived is told only by a forge whose ListOwn does not refuse that when it only reads.
	Archived bool
}

// ExpiryWarning is empty unless the token with that name is about to expire.
func (a Access) ExpiryWarning(token string, now time.Time) string {
	if a.Expires.IsZero() || a.Expires.Sub(now) >= expiryNotice {
		return ""
	}
	return fmt.Sprintf("%s expires on %s. Rotate it before then.", token, a.Expires.Format(time.DateOnly))
}

// ServerTime is the clock that the deadlines in a reply are set by.
func ServerTime(reply http.Header) time.Time {
	if date, err := http.ParseTime(reply.Get("Date")); err == nil {
		return date
	}
	return time.Now()
}
