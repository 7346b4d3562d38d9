package state

import (
	"context"
	"encoding/json"

	"autofixd/internal/job"
)

// SaveResolution records what became of one of a project's merge requests.
func (s *Store) SaveResolution(ctx context.Context, project string, resolution job.Resolution) error {
	document, err := json.Marshal(resolution)
	if err != nil {
		return err
	}
	return s.write(ctx, `INSERT OR REPLACE INTO fates VALUES (?, ?, ?)`, project, resolution.URL, string(document))
}

// Resolutions returns a project's resolutions by their merge requests' addresses.
func (s *Store) Resolutions(ctx context.Context, project string) (map[string]job.Resolution, error) {
	all, err := read(ctx, s, document[job.Resolution], `SELECT document FROM fates WHERE project = ?`, project)
	resolutions := map[string]job.Resolution{}
	for _, resolution := range all {
		resolutions[resolution.URL] = resolution
	}
	return resolutions, err
}
