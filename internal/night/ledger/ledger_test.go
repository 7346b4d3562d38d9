package ledger_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"autofixd/internal/forge"
	"autofixd/internal/forge/marker"
	"autofixd/internal/job"
	"autofixd/internal/night/ledger"
	"autofixd/internal/state"
)

const (
	key = marker.Key("sentry.io/acme/7")
	day = 24 * time.Hour
)

// team is a data folder and a forge's record, which outlast each run's ledger.
type team struct {
	t      *testing.T
	store  *state.Store
	record forge.Record
	now    time.Time
}

func newTeam(t *testing.T) *team {
	t.Parallel()
	team := &team{t: t, now: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC), record: forge.Record{Author: "bot"}}
	store, err := state.Open(t.Context(), t.TempDir(), team.clock)
	team.check(err)
	t.Cleanup(func() { _ = store.Close() })
	team.store = store
	return team
}

func (m *team) clock() time.Time { return m.now }

func (m *team) ListOwn(context.Context, []string) (forge.Record, error) { return m.record, nil }

func (m *team) check(err error) {
	m.t.Helper()
	if err != nil {
		m.t.Fatal(err)
	}
}

func (m *team) open() *ledger.Ledger { return m.openWith(m.store) }

func (m *team) openWith(writer ledger.Writer) *ledger.Ledger {
	m.t.Helper()
	settings := ledger.Settings{Project: "shop", Run: 1, USDPerFix: job.Dollars(2), Now: m.clock}
	opened, err := ledger.Open(m.t.Context(), settings, m.store, writer, m)
	m.check(err)
	return opened
}

// begin starts a try on the error.
func (m *team) begin(in *ledger.Ledger) *job.Case {
	m.t.Helper()
	c := in.NewCase()
	c.Task.Error.Key = key
	m.check(in.BeginTry(m.t.Context(), c))
	return c
}

// fail is a night whose try costs something and breaks.
func (m *team) fail(ctx context.Context, usd float64, err error) {
	m.t.Helper()
	in := m.open()
	c := m.begin(in)
	c.Cost = job.Dollars(usd)
	if got := in.Failed(ctx, c, err); !errors.Is(got, err) {
		m.t.Fatalf("Failed returns %v", got)
	}
}

func (m *team) publish(in *ledger.Ledger) {
	m.t.Helper()
	c := m.begin(in)
	m.check(in.Judged(m.t.Context(), c))
	m.check(in.Published(m.t.Context(), c))
}

var errOwn = errors.New("the server refuses this conversation")

func TestOnlyAnErrorsOwnFailuresUseUpItsTries(t *testing.T) {
	stopped, stop := context.WithCancel(t.Context())
	stop()
	for name, row := range map[string]struct {
		ctx  context.Context
		err  error
		want int
	}{
		"its own":          {t.Context(), errOwn, 1},
		"an outage":        {t.Context(), &job.Problem{Kind: job.Transient}, 0},
		"no credit":        {t.Context(), &job.Problem{Kind: job.Refused}, 0},
		"a wrong setting":  {t.Context(), job.Misconfiguration("", ""), 0},
		"a broken project": {t.Context(), job.BrokenProject{Err: errOwn}, 0},
		"the run's end":    {stopped, errOwn, 0},
	} {
		t.Run(name, func(t *testing.T) {
			team := newTeam(t)
			team.fail(row.ctx, 1, row.err)
			after := team.open()
			tries := after.TriesOn(key)
			if tries.Failures != row.want || tries.Spent != job.Dollars(float64(row.want)) || after.Handled(key) != nil {
				t.Errorf("got %+v, handled %v", tries, after.Handled(key))
			}
		})
	}
}

func TestThePauseGrowsAndASuccessStartsTheCountAgain(t *testing.T) {
	team := newTeam(t)
	for i, pause := range []time.Duration{0, 36 * time.Hour, 84 * time.Hour} {
		team.fail(t.Context(), 0, errOwn)
		if tries := team.open().TriesOn(key); tries.GivenUp || tries.Next.Sub(team.now) != pause {
			t.Errorf("after %d failures: %+v", i+1, tries)
		}
		team.now = team.now.Add(4 * day)
	}
	team.fail(t.Context(), 0, errOwn)
	if !team.open().TriesOn(key).GivenUp {
		t.Error("four failures do not end the tries")
	}
	team.publish(team.open())
	if tries := team.open().TriesOn(key); tries != (ledger.Tries{}) {
		t.Errorf("after a success: %+v", tries)
	}
}

func TestOutagesThatHaveCostAWholeFixSlowTheTriesDown(t *testing.T) {
	team := newTeam(t)
	for _, wantPause := range []bool{false, true} {
		team.fail(t.Context(), 1, &job.Problem{Kind: job.Transient})
		if tries := team.open().TriesOn(key); tries.Next.After(team.now) != wantPause || tries.Failures > 0 {
			t.Errorf("got %+v, want a pause: %t", tries, wantPause)
		}
	}
}

// fullDisk saves no case.
type fullDisk struct {
	*state.Store
	full bool
}

func (d *fullDisk) SaveCase(ctx context.Context, c *job.Case, objects []byte) error {
	if d.full {
		return &job.Problem{Kind: job.Refused, Cause: "the disk is full"}
	}
	return d.Store.SaveCase(ctx, c, objects)
}

func TestAKillCountsOnceAndAFullDiskDoesNot(t *testing.T) {
	team := newTeam(t)
	disk := &fullDisk{Store: team.store}
	in := team.openWith(disk)
	c := team.begin(in)
	disk.full = true
	if in.Failed(t.Context(), c, in.Fixed(t.Context(), c, job.Fix{}, nil)) == nil {
		t.Fatal("a fix was saved on a full disk")
	}
	team.begin(team.open())
	for range 2 {
		if got := team.open().TriesOn(key).Failures; got != 1 {
			t.Errorf("%d failures are counted", got)
		}
	}
}

func TestASavedFixOutlastsAnOutageButNotItsBase(t *testing.T) {
	for name, row := range map[string]struct {
		err  error
		kept int
	}{
		"an outage":        {&job.Problem{Kind: job.Transient}, 1},
		"its own failure":  {errOwn, 1},
		"a rewritten base": {&job.Problem{Kind: job.Transient, Err: job.ErrBaseGone}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			team := newTeam(t)
			in := team.open()
			c := team.begin(in)
			team.check(in.Fixed(t.Context(), c, job.Fix{}, nil))
			_ = in.Failed(t.Context(), c, row.err)
			if got := len(team.open().Unfinished()); got != row.kept {
				t.Errorf("%d fixes are kept", got)
			}
		})
	}
}

func TestACaseCannotSkipItsVerdictOrGoBack(t *testing.T) {
	team := newTeam(t)
	in := team.open()
	c := team.begin(in)
	if in.Published(t.Context(), c) == nil {
		t.Error("a case was published with no verdict")
	}
	team.check(in.Judged(t.Context(), c))
	if in.Fixed(t.Context(), c, job.Fix{}, nil) == nil {
		t.Error("a judged case took another fix")
	}
}

func TestADryRunLeavesNothing(t *testing.T) {
	team := newTeam(t)
	dry := team.openWith(ledger.Discard{})
	team.publish(dry)
	team.begin(dry)
	team.check(dry.CoveredUntil(t.Context(), team.now.Add(-5*day)))
	authors, err := team.store.Authors(t.Context(), "shop")
	team.check(err)

	after := team.open()
	window, err := after.Window(t.Context())
	team.check(err)
	if len(authors) > 0 || after.Handled(key) != nil || after.TriesOn(key) != (ledger.Tries{}) || window.End.Sub(window.Start) != day {
		t.Errorf("authors %v, handled %v, tries %+v, window %v", authors, after.Handled(key), after.TriesOn(key), window)
	}
}

func TestWhatTheForgeSaysIsHandled(t *testing.T) {
	issue := func(open bool, keys ...marker.Key) []forge.Issue {
		return []forge.Issue{{Number: 1, Open: open, Keys: append(keys, key)}}
	}
	request := func(state forge.State, keys ...marker.Key) []forge.MergeRequest {
		return []forge.MergeRequest{{Number: 1, State: state, Keys: append(keys, key)}}
	}
	owed := marker.Fix.Key(string(key))
	for name, row := range map[string]struct {
		record forge.Record
		want   job.ReasonCode
	}{
		"nothing":                       {forge.Record{}, ""},
		"an issue alone":                {forge.Record{Issues: issue(true)}, job.AlreadyHandled},
		"an issue that is owed a fix":   {forge.Record{Issues: issue(true, owed)}, ""},
		"such an issue, closed":         {forge.Record{Issues: issue(false, owed)}, job.AlreadyHandled},
		"an open merge request":         {forge.Record{MergeRequests: request(forge.Opened)}, job.AlreadyHandled},
		"one that a person closed":      {forge.Record{MergeRequests: request(forge.Closed)}, job.Declined},
		"one that autofixd took itself": {forge.Record{MergeRequests: request(forge.Closed, marker.Withdrawn)}, job.AlreadyHandled},
	} {
		t.Run(name, func(t *testing.T) {
			team := newTeam(t)
			team.record = row.record
			var got job.ReasonCode
			if earlier := team.open().Handled(key); earlier != nil {
				got = earlier.Reason.Code
			}
			if got != row.want {
				t.Errorf("got %q, want %q", got, row.want)
			}
		})
	}
}
