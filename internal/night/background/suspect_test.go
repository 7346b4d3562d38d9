package background

import (
	"testing"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/testenv/expect"
)

func TestOnlyOneLikelyCommitIsSuspected(t *testing.T) {
	firstSeen := time.Now()
	made := func(hash string, daysBefore int) job.PastCommit {
		return job.PastCommit{Hash: hash, Time: firstSeen.AddDate(0, 0, -daysBefore), Paths: []string{hash + ".go"}}
	}
	type commits = []job.PastCommit
	for name, row := range map[string]struct {
		wroteLines, inRelease commits
		want                  *job.Suspect
	}{
		"both signs agree": {
			commits{made("old", 90), made("b", 3)}, commits{made("a", 1), made("b", 3)},
			&job.Suspect{Commit: "b", Place: "b.go", InRelease: true},
		},
		"the release's only one": {
			commits{made("old", 90)}, commits{made("a", 1)}, &job.Suspect{Commit: "a", Place: "a.go", InRelease: true},
		},
		"several in the release":    {commits{made("c", 5)}, commits{made("a", 1), made("b", 3)}, nil},
		"shortly before, and alone": {commits{made("c", 5)}, nil, &job.Suspect{Commit: "c", Place: "c.go"}},
		"long before":               {commits{made("old", 90)}, nil, nil},
		"after the error began":     {commits{made("later", -1)}, nil, nil},
	} {
		got := suspect(job.Background{LastChanges: row.wroteLines, InRelease: row.inRelease}, firstSeen)
		expect.Equal(t, name, got, row.want)
	}
}
