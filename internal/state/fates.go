package state

import (
	"context"
	"encoding/json"

	"autofixd/internal/job"
)

// SaveFate records what became of one of a project's merge requests.
func (s *Store) SaveFate(ctx context.Context, project string, fate job.Fate) error {
	document, err := json.Marshal(fate)
	if err != nil {
		return err
	}
	return s.write(ctx, `INSERT OR REPLACE INTO fates VALUES (?, ?, ?)`, project, fate.URL, string(document))
}

// Fates returns a project's fates by their merge requests' addresses.
func (s *Store) Fates(ctx context.Context, project string) (map[string]job.Fate, error) {
	all, err := read(ctx, s, document[job.Fate], `SELECT document FROM fates WHERE project = ?`, project)
	fates := map[string]job.Fate{}
	for _, fate := range all {
		fates[fate.URL] = fate
	}
	return fates, err
}
