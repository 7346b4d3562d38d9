package staging_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/night/staging"
	standin "autofixd/internal/standin/gitlab"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/vcs"
)

func (b *bench) wantPlan(got, want staging.Plan) {
	b.t.Helper()
	if !reflect.DeepEqual(got, want) {
		b.t.Fatalf("got %+v, want %+v", got, want)
	}
}

func TestAStagingServerCanAlwaysPull(t *testing.T) {
	for _, kind := range []string{"http", "folder"} {
		t.Run(kind, func(t *testing.T) {
			b := newBench(t)
			if kind == "folder" {
				b.remote.URL = b.bare
				b.loseMirror()
			}
			site := t.TempDir()
			served := func() string {
				return b.sh("cd '" + site + "'; git pull -q --ff-only; echo $(cat cart.go tax.go lib/a.go)")
			}
			cart, tax := b.fix("echo cart > cart.go"), b.fix("echo tax > tax.go")
			b.wantPlan(b.plan(), staging.Plan{})
			b.plan(cart)
			b.want("branches after a plan", b.onRemote("branch --list staging"), "")

			first := b.stage(cart)
			b.sh("git clone -q -b staging '" + b.bare + "' '" + site + "'")
			b.want("one fix", served(), "cart old old")
			b.want("parents", b.onRemote("log -1 --format=%P staging"), b.base.Commit)
			b.wantPlan(b.plan(cart), staging.Plan{Included: []staging.Fix{cart}})

			b.onMain("echo main > lib/a.go")
			b.loseMirror()
			b.stage(cart, tax)
			b.want("two fixes on a newer base", served(), "cart tax main")
			b.want("parents", b.onRemote("log -1 --format=%P staging"), first.Commit+" "+b.base.Commit)

			b.stage(tax)
			b.want("one closed", served(), "old tax main")
			b.stage()
			b.want("both closed", served(), "old old main")
			b.wantPlan(b.plan(), staging.Plan{})
			if hazards := b.server.Hazards(); len(hazards) > 0 {
				t.Errorf("hazards: %v", hazards)
			}
		})
	}
}

func TestClashes(t *testing.T) {
	for name, c := range map[string]struct{ other, fix, file string }{
		"one file":                     {"echo a > cart.go", "echo b > cart.go; echo b > tax.go", "cart.go"},
		"both add it":                  {"echo a > new.go", "echo b > new.go", "new.go"},
		"deleted under the fix":        {"rm cart.go", "echo b > cart.go", "cart.go"},
		"the fix deletes it":           {"echo a > cart.go", "rm cart.go", "cart.go"},
		"only the mode":                {"chmod +x cart.go", "echo b > cart.go", "cart.go"},
		"a file where it has a folder": {"echo a > new", "mkdir -p new/deep; echo b > new/deep/b.go", "new"},
		"a folder where it has a file": {"mkdir -p new/deep; echo a > new/deep/a.go", "echo b > new", "new/deep/a.go"},
		"it replaces a grown folder":   {"echo a > lib/b.go", "rm -r lib; ln -s cart.go lib", "lib/b.go"},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t)
			other, fix, last := b.fix(c.other), b.fix(c.fix), b.fix("echo c > tax.go")
			plan := b.plan(other, fix, last)
			b.wantPlan(plan, staging.Plan{Commit: plan.Commit, Included: []staging.Fix{other, last},
				LeftOut: []staging.LeftOut{{Fix: fix, Why: "the earlier fix on autofix/SHOP-1 also changes " + c.file}}})
			b.onMain(c.other)
			b.wantPlan(b.plan(fix), staging.Plan{LeftOut: []staging.LeftOut{{Fix: fix, Why: "main has since changed " + c.file}}})
		})
	}
}

func TestEveryKindOfChangeIsCarriedOver(t *testing.T) {
	b := newBench(t)
	b.onMain("mkdir gone flat; for f in gone/a flat/a run; do echo old > $f; done")
	fixes := []staging.Fix{
		b.fix("rm -r gone; chmod +x run; echo a > lib/b.go"),
		b.fix("rm cart.go; mkdir cart.go; echo a > cart.go/a; echo a > lib/c.go"),
		b.fix("rm -r flat; ln -s run flat; echo a > li"),
	}
	b.onMain("echo a > lib/d.go; echo a > lib.go")
	b.stage(fixes...)
	b.want("changes", b.staged(), "D cart.go A cart.go/a A flat D flat/a D gone/a A li A lib/b.go A lib/c.go M run")
	b.want("modes", b.onRemote("ls-tree staging flat gone run | cut -c1-6"), "120000\n100755")
}

func TestABranchWithOthersCommitsIsLeftAlone(t *testing.T) {
	for name, script := range map[string]string{
		"one on top":    "echo mine > mine; git add -A; git commit -q -m Mine",
		"amended":       "echo mine > mine; git add -A; git commit -q --amend --no-edit",
		"rebased":       "git reset -q --soft main; git commit -q --allow-empty -m Mine --only; git commit -q -C origin/staging",
		"a person's":    "git reset -q --hard main; git commit -q --allow-empty -m Mine",
		"a fix, merged": "git reset -q --hard autofix/SHOP-1",
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t)
			cart, tax := b.fix("echo cart > cart.go"), b.fix("echo tax > tax.go")
			b.stage(cart)
			b.sh("git fetch -q; git checkout -q staging; " + script + "; git push -qf origin staging")
			b.wantPlan(b.plan(cart, tax), staging.Plan{Foreign: true})
			b.wantPlan(b.plan(), staging.Plan{Foreign: true})
		})
	}
}

func TestABranchBehindTheBaseIsOurs(t *testing.T) {
	b := newBench(t)
	b.onRemote("branch staging main")
	b.onMain("echo main > lib/a.go")
	b.wantPlan(b.plan(), staging.Plan{})
	b.stage(b.fix("echo cart > cart.go"))
	b.want("parents", b.onRemote("log -1 --format=%P staging"), b.base.Commit)

	b.onMain("git fetch -q; git merge -q --no-ff origin/staging")
	b.wantPlan(b.plan(), staging.Plan{})
	b.stage(b.fix("echo tax > tax.go"))
	b.want("parents after it was merged", b.onRemote("log -1 --format=%P staging"), b.base.Commit)
}

func TestWhereAFixsCommitComesFrom(t *testing.T) {
	b := newBench(t)
	gone, replaced, grown := b.fix("echo a > a"), b.fix("echo b > b"), b.fix("echo c > c")
	b.onRemote("branch -D " + gone.Branch)
	b.onRemote("branch -f " + replaced.Branch + " main")
	b.sh("git checkout -q " + grown.Branch + "; echo unchecked > d; git add -A; git commit -q -m More; git push -q origin HEAD")
	merge := staging.Fix{Branch: "autofix/M", Commit: b.sh("git commit-tree -m Merge -p main -p HEAD HEAD^{tree}")}
	b.sh("git push -q origin " + merge.Commit + ":refs/heads/autofix/M")
	plan := b.stage(gone, replaced, grown, merge, staging.Fix{Branch: grown.Branch, Commit: "main"})
	var whys []string
	for _, left := range plan.LeftOut {
		whys = append(whys, left.Why)
	}
	const lost = "the commit that was checked is no longer on autofix/SHOP-"
	b.want("left out", fmt.Sprintf("%q", whys), fmt.Sprintf("%q", []string{lost + "1", lost + "2", "it is not a single commit on main", lost + "3"}))
	b.want("changes", b.staged(), "A c")

	// A dry run pushes no fix.
	tree := b.onRemote("rev-parse " + grown.Branch + "^{tree}")
	unpushed, err := b.branch.Mirror.Commit(vcs.NewCommit{Tree: tree, Parent: b.base.Commit, Message: "Mend"})
	b.must(err)
	b.stage(staging.Fix{Branch: "autofix/never-pushed", Commit: unpushed})
	b.want("changes", b.staged(), "A c A d")
}

func TestTheMessageSetsNothingOff(t *testing.T) {
	b := newBench(t)
	fix := b.fix("echo cart > cart.go")
	b.plan(fix)
	fix.Branch = "autofix/fixes #1 @all [ci skip]"
	for _, skip := range []bool{false, true} {
		b.branch.SkipCI = skip
		message, err := b.branch.Mirror.Message(b.plan(fix).Commit)
		b.must(err)
		var want standin.Effects
		if skip {
			want.SkipsCI = []string{"[skip ci]"}
		}
		if got := standin.ReadTitle(message); !reflect.DeepEqual(got, want) || slices.Contains(strings.Fields(message), "SHOP-1") {
			t.Errorf("%q has the effects %+v", message, got)
		}
	}
}

func TestNeitherTheBaseNorTheDefaultBranchIsForStaging(t *testing.T) {
	b := newBench(t)
	b.onRemote("branch develop main")
	base, err := b.branch.Mirror.Fetch(t.Context(), "develop")
	b.must(err)
	for name, words := range map[string]string{"develop": "is the base branch", "main": "the default branch"} {
		b.branch.Name = name
		if _, err := b.branch.Plan(t.Context(), base, nil, time.Now()); job.KindOf(err) != job.Misconfigured || !strings.Contains(err.Error(), words) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestAProtectedBranchSaysWhatToDo(t *testing.T) {
	b := newBench(t)
	b.must(b.server.Protect(shop, name))
	err := b.branch.Mirror.Push(t.Context(), b.plan(b.fix("echo cart > cart.go")).Commit, name)
	if job.KindOf(err) != job.Lasting || !strings.Contains(fmt.Sprint(err), "Let the token's user push to staging") {
		t.Errorf("got %v", err)
	}
}

func TestNothingIsAddedToStagingThatHoldsADroppedCommit(t *testing.T) {
	b := newBench(t)
	cart := b.fix("echo cart > cart.go")
	before := job.Base{Branch: "main", Commit: b.onRemote("rev-parse main")}
	b.onMain("echo leaked > customers.csv")
	b.stage(cart)

	_, err := b.branch.Plan(t.Context(), before, []staging.Fix{cart}, time.Now())

	expect.Problem(t, err, job.Lasting, "taken out of main", "Delete it")
}
