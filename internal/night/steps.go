package night

import (
	"context"
	"path/filepath"
	"time"

	"autofixd/internal/attempt"
	"autofixd/internal/forge"
	"autofixd/internal/job"
	"autofixd/internal/night/background"
	"autofixd/internal/night/confirm"
	"autofixd/internal/night/inhand"
	"autofixd/internal/night/intake"
	"autofixd/internal/night/judge"
	"autofixd/internal/night/ledger"
	"autofixd/internal/night/lessons"
	"autofixd/internal/night/publish"
	"autofixd/internal/night/repo"
	"autofixd/internal/night/revise"
	"autofixd/internal/night/staging"
	"autofixd/internal/run/progress"
	"autofixd/internal/text/escape"
	"autofixd/internal/triage"
	"autofixd/internal/vcs"
)

// steps are a project's for one run. A visit has nothing else to read or write with.
type steps struct {
	ledger  *ledger.Ledger
	repo    *repo.Repo
	intake  *intake.Intake
	inHand  inhand.Finder
	signals triage.Signals
	triage  triage.Triage
	judge   *judge.Judge
	publish publish.Publisher
	confirm *confirm.Confirmer
	staging staging.Keeper
	revise  *revise.Reviser
	lessons lessons.Student
	// ruled is nil where no push meets a forge's rules, and linkFrom unless the project wants links.
	ruled    forge.Ruled
	linkFrom publish.Tracker

	repoURL  string
	location *time.Location
}

// openSteps reads the ledger, and joins the steps to it and to each other.
func (n *Night) openSteps(ctx context.Context, project Project, run *shared, warn func(error)) (*steps, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	mirror, err := project.OpenMirror()
	if err != nil {
		return nil, err
	}
	runner, to := n.Runner, n.writers(project, mirror, run)
	s := &steps{
		repo: repo.New(to.git, project.Base, project.Manners.Prefix), intake: n.intakeOf(project, mirror),
		signals: project.Signals, triage: project.Triage, linkFrom: to.tracker, repoURL: project.Repo,
		location: runner.Location, ruled: to.ruled,
		inHand: inhand.Finder{
			Forge: to.forge, Tracker: project.Tracker, Git: mirror, SkipAssigned: project.SkipAssigned,
			Patience: project.ConfirmAfter, Now: runner.Now,
		},
	}
	progress.Recordf(ctx, progress.Step, "Looking for earlier work on the forge")
	s.ledger, err = ledger.Open(ctx, ledger.Settings{
		Project: project.Name, Model: project.Model, Run: run.record.ID, USDPerFix: project.Limits.USDPerFix,
		Now: runner.Now,
	}, runner.Store, to.state, to.forge)
	if err != nil {
		return nil, err
	}
	writer := project.Writer
	writer.Public = s.ledger.Public()
	manners := project.Manners.For(mirror, s.ledger.AccountEmail())

	s.judge = &judge.Judge{
		Ledger: s.ledger, Repo: s.repo, Git: mirror, Describer: project.Describer, Warn: warn,
		Habits:     manners.Habits,
		Background: background.Gatherer{Tracker: project.Tracker, Git: mirror, Scrubber: runner.Scrubber},
		Prepare: func(ctx context.Context, base job.Base) (attempt.Attempt, error) {
			return project.Prepare(ctx, mirror, base)
		},
		SavePatch: func(task string, patch []byte) (string, error) {
			return runner.Store.SaveFile(run.record, filepath.Join(project.Name, escape.FileName(task)+".patch"), patch)
		},
	}
	s.staging = staging.Keeper{
		Branch: staging.Branch{
			Mirror: mirror, Name: project.Staging.Branch, SkipCI: writer.SkipCI,
			Author: manners.Author, Subject: manners.Subject,
		},
		URL: project.Staging.URL, Repo: s.repo, Ledger: s.ledger, Now: runner.Now,
	}
	s.publish = publish.Publisher{
		Ledger: s.ledger, Forge: to.forge, Repo: s.repo, Git: mirror, Writer: writer, Manners: manners,
		NoIssues: project.NoIssues || s.ledger.IssuesOff(),
		Restore:  s.judge.Restore, PutOnStaging: s.staging.Add,
	}
	s.confirm = &confirm.Confirmer{
		Ledger: s.ledger, Tracker: project.Tracker, Forge: to.forge, Follower: to.follower, Repo: s.repo, Git: mirror,
		Writer: writer, Scrubber: runner.Scrubber, After: project.ConfirmAfter, Now: runner.Now,
	}
	s.lessons = lessons.Student{
		Ledger: s.ledger, Forge: to.follower, Repo: s.repo, Git: mirror, Scrubber: runner.Scrubber, Now: runner.Now,
	}
	s.revise = &revise.Reviser{
		Project: project.Name, Ledger: s.ledger, Forge: to.follower, Repo: s.repo, Git: mirror,
		Judge: s.judge, Publisher: s.publish, Reread: s.intake.Reread, PutOnStaging: s.staging.Add,
		Writer: writer, Scrubber: runner.Scrubber, Author: manners.Author, Prefix: manners.Prefix, Study: s.lessons.Study,
		Now: runner.Now, Location: runner.Location, Quiet: run.request.FollowUpOnly,
	}
	return s, nil
}

func (n *Night) intakeOf(project Project, mirror *vcs.Mirror) *intake.Intake {
	return &intake.Intake{Tracker: project.Tracker, Git: mirror, Mapping: project.Mapping, Scrubber: n.Runner.Scrubber}
}
