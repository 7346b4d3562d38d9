package frontend

import (
	"context"
	"fmt"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/night/ledger"
	"autofixd/internal/state"
)

// Outlook is how things stand now, for the page, chat and `status` alike.
type Outlook struct {
	Standings job.Standings
	// Holds are what held up each project's last night.
	Holds []Hold
}

// Hold is a sentence about a run.
type Hold struct {
	Run  int64  `json:"run"`
	Text string `json:"text"`
}

// ReadOutlook asks only the data folder.
func ReadOutlook(ctx context.Context, store *state.Store, projects []string, now time.Time) (Outlook, error) {
	standings, err := ledger.StandingsOf(ctx, store, projects, now)
	if err != nil {
		return Outlook{}, err
	}
	outlook, lastNight := Outlook{Standings: standings, Holds: []Hold{}}, int64(0)
	for _, project := range projects {
		visit, err := store.LastVisit(ctx, project)
		if err != nil {
			return Outlook{}, err
		}
		lastNight = max(lastNight, visit.Run)
		for _, text := range visit.Holds {
			outlook.Holds = append(outlook.Holds, Hold{visit.Run, text})
		}
	}
	const recent = 5
	runs, err := store.Runs(ctx, recent)
	for _, run := range runs {
		if run.ID > lastNight && run.Status == state.Interrupted && run.Ended.IsZero() && !run.DryRun {
			outlook.Holds = append(outlook.Holds, Hold{
				run.ID, fmt.Sprintf("Run %d was killed before its end. The next night takes up what is left.", run.ID),
			})
		}
	}
	return outlook, err
}

// Outlook is that of all the daemon's projects.
func (d *Requests) Outlook(ctx context.Context) (Outlook, error) {
	return ReadOutlook(ctx, d.Night.Runner.Store, d.ProjectNames(), d.Night.Runner.Now())
}
