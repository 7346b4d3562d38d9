package job

import "autofixd/internal/forge/marker"

// Key is marker.Key.
type Key = marker.Key
