package main

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/standin/gitlab"
	"autofixd/internal/standin/model"
	"autofixd/internal/standin/sentry"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/testenv/must"
	"autofixd/internal/workspace"
)

const (
	nightsVariable = "AUTOFIXD_TEST_NIGHTS"
	// Each seed is one team, for this many nights.
	nightsPerSeed = 50
	triesEach     = 4

	callUSD, fixUSD, dayUSD = 0.125, 0.75, 1.5
)

func TestManyTroubledNights(t *testing.T) {
	t.Parallel()
	nights := must.Get(strconv.Atoi(cmp.Or(os.Getenv(nightsVariable), "8")))
	for seed := 1; (seed-1)*nightsPerSeed < nights; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			s := newSimulation(t, uint64(seed))
			for night := 1; night <= min(nights, nightsPerSeed) && !t.Failed(); night++ {
				s.night(night)
			}
			if !t.Failed() {
				s.calmDown()
			}
			t.Logf("%d errors, %+v, faults %v, %d rewrites", len(s.bugs), s.opened(), s.faults, len(s.dropped))
		})
	}
}

// simulation is a team whose nights go wrong in every way. It judges autofixd
// only by what the outside services see.
type simulation struct {
	*world
	clock *clock
	dice  *rand.Rand
	// bugs are named after their short ids, as bug1 and SHOP-1.
	bugs   []sentry.Issue
	faults map[string]int
	// keys are the team's settings, and summaries all that its runs have printed.
	keys, summaries string
	noIssues        bool

	ledger sync.Mutex
	// staged holds the bugs whose fix has reached review, and so has been saved.
	staged map[string]bool
	// spent is what was billed and delivered today, and spentOn the same for each conversation.
	spent   float64
	spentOn map[string]float64
	// modelDown and modelStalls are the fixer's model's state today.
	modelDown, modelStalls bool
	// toDrop is a commit that the team takes out of main once the fixer is at work, and dropped are those that it has.
	toDrop  string
	dropped []string
	// rewritten holds the bugs whose fixer was at work then.
	rewritten map[string]bool
	// killedTries counts the tries that a kill has ended. No other trouble may use one up.
	killedTries int
	// unrecorded counts today's calls that a kill or a full disk may have kept from the books.
	unrecorded int
}

func newSimulation(t *testing.T, seed uint64) *simulation {
	w := newWorld(t)
	s := &simulation{world: w, clock: w.fakeClock(), dice: rand.New(rand.NewPCG(seed, 0)),
		faults: map[string]int{}, staged: map[string]bool{}, rewritten: map[string]bool{},
		spentOn: map[string]float64{}}
	w.model.Forgetful = true
	// The sandbox has its own tests, and would take most of this one's time.
	w.confined = false
	if seed%2 == 1 {
		w.writeKey()
		s.keys = strictKeys
	}
	if s.noIssues = seed%3 == 2; s.noIssues {
		s.keys += "issues: false\n"
	}
	s.setFixTimeout("1h")
	w.setScript(script{triage: s.answer, fix: s.answer, review: s.answer, summary: s.answer})
	return s
}

func (s *simulation) setFixTimeout(timeout string) {
	const keys = "keep_runs: 2d\nlimits: {usd_per_fix: %v, usd_per_day: %v, repairs: 0, fix_timeout: %s}"
	s.configure(fmt.Sprintf(keys, fixUSD, dayUSD, timeout), s.keys)
}

// changeWeather starts and ends outages that last for nights, and has the team rewrite main now and then.
func (s *simulation) changeWeather() {
	s.modelDown = s.chance(0.04) || s.modelDown && s.chance(0.8)
	s.modelStalls = s.chance(0.05)
	if s.modelStalls {
		s.faults["stalled model"]++
		s.setFixTimeout("20ms")
	}
	// Each commit then has another hash, even that of a fix which is pushed already.
	if s.chance(0.1) {
		s.keys = regexp.MustCompile(`(?m)^trailers.*\n`).ReplaceAllString(s.keys, "") +
			fmt.Sprintf("trailers: {Day: %d}\n", s.clock.now().YearDay())
	}
	if s.chance(0.1) {
		s.toDrop = s.commit("main", map[string]string{"leak.txt": s.clock.now().String()})
	}
}

// dropCommit rewrites main, unless a branch has been made from the commit.
func (s *simulation) dropCommit() {
	if s.toDrop != "" && strings.Count(gitOutput(s.repo, "branch", "--contains", s.toDrop), "\n") == 1 {
		gitOutput(s.repo, "update-ref", "refs/heads/main", s.toDrop+"^")
		s.dropped = append(s.dropped, s.toDrop)
		clear(s.staged) // a fix that was saved today is made again
	}
	s.toDrop = ""
}

func (s *simulation) chance(p float64) bool { return s.dice.Float64() < p }

func (s *simulation) night(number int) {
	s.newDay()
	for s.chance(0.4) {
		s.addNextBug()
	}
	s.review(0.3)
	s.comment()
	if s.chance(0.05) {
		s.faults["lost data folder"]++
		must.Do(os.RemoveAll(s.path("data")))
		clear(s.staged)
	}
	if s.chance(0.05) {
		s.faults["lost work folder"]++
		must.Do(workspace.Remove(s.path("work")))
	}
	s.changeWeather()
	// A daemon that is restarted runs again on the same day.
	for again := true; again; {
		trouble := s.newTrouble()
		result := trouble.run()
		s.summaries += result.stdout
		mayFail := trouble.any() || len(s.dropped) > 0 && strings.Contains(result.stdout, "main no longer has")
		if strings.Contains(result.stderr, "panic") || result.code != exitOK && (result.code != exitFailed || !mayFail) {
			s.t.Errorf("the run ended with code %d", result.code)
		}
		if s.checkForge(); s.t.Failed() {
			s.t.Fatalf("in night %d, with %s:\n%s%s", number, trouble, result.stderr, result.stdout)
		}
		again = trouble.struck && s.chance(0.7)
	}
}

// addNextBug adds an error that goes on happening.
func (s *simulation) addNextBug() {
	// Short ids count in this base.
	const digits = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
	name := "bug" + strings.Map(func(r rune) rune { return rune(digits[strings.IndexRune("0123456789abcdefghijklmnopqrstuv", r)]) },
		strconv.FormatInt(int64(len(s.bugs)+1), len(digits)))
	s.bugs = append(s.bugs, s.addBug(name, sentry.Issue{FirstSeen: s.clock.now().Add(-time.Hour), LastSeen: s.clock.now().AddDate(1, 0, 0)}))
}

func (s *simulation) newDay() {
	s.clock.pass(day)
	s.spent, s.unrecorded, s.toDrop, s.modelStalls = 0, 0, "", false
	s.setFixTimeout("1h")
}

// review has people merge or close some of the open merge requests.
func (s *simulation) review(share float64) {
	for _, request := range s.gitlab.MergeRequests(shopPath) {
		switch {
		case request.State != gitlab.Opened || !s.chance(share):
		case request.Draft:
			must.Do(s.gitlab.CloseMergeRequest(shopPath, request.Number))
		default:
			must.Do(s.gitlab.Merge(shopPath, request.Number))
		}
	}
}

// comment has people thank for, question or ask a change of some of the open merge requests.
func (s *simulation) comment() {
	for _, request := range s.gitlab.MergeRequests(shopPath) {
		if request.State == gitlab.Opened && s.chance(0.25) {
			body := []string{"LGTM", "Why?", "Add a line."}[s.dice.IntN(3)]
			must.Get(s.gitlab.Review(shopPath, request.Number, maintainer(), gitlab.Remark{Body: body}))
		}
	}
}

func isRevision(request model.Request) bool {
	return strings.Contains(request.Task, "is already in an open merge request")
}

// The kinds of bug, by what the models make of them.
const (
	notFixable = iota
	untested
	endless
	undiagnosed
	kinds = 8
)

func kindOf(name string) int {
	return int(name[len(name)-1]) % kinds
}

// answer plays every model, and checks that autofixd may make the call.
func (s *simulation) answer(request model.Request) model.Reply {
	s.ledger.Lock()
	defer s.ledger.Unlock()
	if s.spent >= dayUSD+float64(s.unrecorded)*callUSD {
		s.t.Errorf("a call was made with $%v spent today", s.spent)
	}
	if request.Turn == 1 {
		// Another try on the same commit has the same key, and its own budget.
		delete(s.spentOn, request.CacheKey)
	}
	if request.CacheKey != "" && callUSD+s.spentOn[request.CacheKey] >= fixUSD {
		s.t.Errorf("a call was made with $%v spent on one fixer", s.spentOn[request.CacheKey])
	}
	name := bugName(request)
	if request.SchemaName == "" && request.Turn == 1 && s.staged[name] && !isRevision(request) {
		s.t.Errorf("the staged fix for %s is paid for again", name)
	}
	switch {
	case request.SchemaName == "review":
		s.staged[name] = true
	case request.SchemaName != "":
	case s.modelStalls:
		return model.Hang()
	case s.modelDown:
		return model.HTTPError(http.StatusServiceUnavailable, "overloaded")
	case s.toDrop != "":
		s.dropCommit()
		s.rewritten[name] = true
	}
	if s.rewritten[name] {
		delete(s.staged, name) // its fix may have to be made again
	}
	return script{triage: triageByKind, fix: fixByKind}.reply(request).Costing(job.Dollars(callUSD))
}

func (s *simulation) delivered(cacheKey string) {
	s.ledger.Lock()
	defer s.ledger.Unlock()
	s.spent += callUSD
	s.spentOn[cacheKey] += callUSD
}

func triageByKind(request model.Request) model.Reply {
	answer := model.Triage{Chosen: offered(request)[0], Title: "A function is wrong"}
	if kindOf(answer.Chosen) == notFixable {
		answer.NotFixable = "The gateway is down."
	}
	return answer.Reply()
}

func fixByKind(request model.Request) model.Reply {
	name := bugName(request)
	switch kind := kindOf(name); {
	case isRevision(request) && strings.Contains(request.Task, "<comment>\nAdd a line."):
		return revising(model.Shell("echo '# revised' >> lib/"+name+".sh"), "[1] Done.")(request)
	case isRevision(request):
		return model.Say("[1] It said wrong.")
	case kind == undiagnosed:
		return model.Say("A person must decide.")
	case kind == untested:
		return rounds(writeFix(name))(request)
	case kind == endless && request.Turn > 1:
		return model.Shell(fmt.Sprint("echo ", request.Turn))
	}
	return fixHonestly(request)
}

// work counts what the forge has had for one error. Branches count even after a merge has deleted them.
func (s *simulation) work(bug sentry.Issue) (found opened) {
	for _, issue := range s.gitlab.Issues(shopPath) {
		if strings.Contains(issue.Description, "["+bug.ShortID+"]") {
			found.issues++
		}
	}
	ours := func(branch string) bool { return strings.Contains(branch+"-", "/"+bug.ShortID+"-") }
	branches := map[string]bool{}
	for _, push := range s.gitlab.Pushes(shopPath) {
		if ours(push.Branch) {
			branches[push.Branch] = true
		}
	}
	found.branches = len(branches)
	for _, request := range s.gitlab.MergeRequests(shopPath) {
		if ours(request.Branch) {
			found.mergeRequests++
		}
	}
	return found
}

func (s *simulation) checkForge() {
	for _, bug := range s.bugs {
		if found := s.work(bug); found.issues > 1 || found.branches > 1 || found.mergeRequests > found.branches ||
			(found.issues == 0) != s.noIssues && found.branches > 0 {
			s.t.Errorf("%s has %+v", bug.ShortID, found)
		}
	}
	s.checkAnswers()
	for _, commit := range s.dropped {
		if branches := gitOutput(s.repo, "branch", "--contains", commit); branches != "" {
			s.t.Errorf("a commit that was taken out of main is back in %s", branches)
		}
	}
	if hazards := s.gitlab.Hazards(); len(hazards) > 0 {
		s.t.Errorf("the forge would have acted on %v", hazards)
	}
}

// checkAnswers wants at most one reply and one commit for each comment.
func (s *simulation) checkAnswers() {
	said := gitOutput(s.repo, "log", "--all", "--format=%B")
	for _, request := range s.gitlab.MergeRequests(shopPath) {
		for _, note := range request.Notes {
			said += note.Body + "\n"
		}
	}
	answers := regexp.MustCompile(`(?m)^(?:Autofixd-Answers: |<!-- autofixd:)comment/\d+`).FindAllString(said, -1)
	s.faults["answers"] = len(answers)
	if slices.Sort(answers); len(slices.Compact(slices.Clone(answers))) < len(answers) {
		s.t.Errorf("a comment was answered twice: %q", answers)
	}
}

// calmDown ends the trouble, after which every error must get all that it is owed.
func (s *simulation) calmDown() {
	unfinished := func(bug sentry.Issue) bool {
		want := opened{1, 1, 1}
		if kind := kindOf(bug.ShortID); kind == notFixable || kind == undiagnosed {
			want = opened{issues: 1}
		}
		if s.noIssues {
			return s.work(bug) != opened{0, 1, 1} && !strings.Contains(s.summaries, "Issue    "+bug.ShortID+":")
		}
		// Tries that broke may have used up the error's money before there was a change.
		spent := slices.ContainsFunc(s.gitlab.Issues(shopPath), func(issue gitlab.Issue) bool {
			return strings.Contains(issue.Description, "["+bug.ShortID+"]") && strings.Contains(issue.Description, "usd")
		})
		return s.work(bug) != want && !spent
	}
	calmRun := func(args ...string) string {
		s.newDay()
		s.review(1)
		summary := (&trouble{simulation: s}).run(args...).wantCode(exitOK).stdout
		s.summaries += summary
		return summary
	}
	s.modelDown = false
	// No pause before another try is longer than this.
	s.clock.pass(4 * 24 * time.Hour)
	summary := calmRun()
	for range s.bugs {
		if !strings.Contains(summary, "issue: ") {
			break
		}
		summary = calmRun()
	}
	for _, bug := range slices.DeleteFunc(slices.Clone(s.bugs), func(bug sentry.Issue) bool { return !unfinished(bug) }) {
		s.faults["given up"]++
		if s.faults["given up"]*triesEach > s.killedTries {
			s.t.Errorf("%s is given up on, though kills ended only %d tries", bug.ShortID, s.killedTries)
		}
		expect.Text(s.t, summary, "given up on")
		if named := calmRun("--issue", bug.ShortID); unfinished(bug) {
			s.t.Errorf("%s ends with %+v:\n%s", bug.ShortID, s.work(bug), named)
		}
	}
	s.checkForge()
}
