package publish

import (
	"cmp"
	"context"

	"autofixd/internal/forge"
	"autofixd/internal/habit"
	"autofixd/internal/job"
	"autofixd/internal/summarize"
	"autofixd/internal/vcs"
)

// commitsRead is how far back a team's habits are looked for.
const commitsRead = 50

// History is the mirror.
type History interface {
	Recent(ctx context.Context, tip string, count int) ([]job.PastCommit, error)
	Tree(commit string) (*vcs.Tree, error)
	Signs() bool
}

// Manners are how one project wants its commits and merge requests.
type Manners struct {
	Git    History
	Author job.Author
	Style  job.CommitStyle
	Prefix vcs.Prefix
	// Template asks for the repository's merge request template to be filled in.
	Template bool

	// habits are those at the commit read.
	habits habit.Habits
	read   string
}

// For returns the manners for one run, in which the token's account has that address or none.
func (m Manners) For(git History, accountEmail string) *Manners {
	m.Git, m.Author.Email = git, cmp.Or(m.Author.Email, accountEmail, job.NobodysEmail)
	return &m
}

// Habits reads the team's from a base.
func (m *Manners) Habits(ctx context.Context, base job.Base) (habit.Habits, error) {
	if m.read == base.Commit {
		return m.habits, nil
	}
	recent, err := m.Git.Recent(ctx, base.Commit, commitsRead)
	if err != nil {
		return habit.Habits{}, err
	}
	tree, err := m.Git.Tree(base.Commit)
	if err != nil {
		return habit.Habits{}, err
	}
	m.habits, m.read = habit.Read(recent, tree), base.Commit
	return m.habits, nil
}

// Dress returns a writer that keeps to the manners, for a task's fix.
func (m *Manners) Dress(
	ctx context.Context, writer summarize.Writer, task job.Task, fix job.Fix,
) (summarize.Writer, error) {
	habits, err := m.Habits(ctx, task.Base)
	// The failing file says more of a fix's area than its test does.
	paths := fix.Change.Paths()
	if sites := fix.SitesOf(task); len(sites) > 0 {
		paths = append([]string{sites[0].Path}, paths...)
	}
	writer.Subject, writer.Trailers = habits.Form(m.Style, task.Name, paths).Write, m.Author.Lines()
	if m.Template {
		writer.Template = habits.Template
	}
	return writer, err
}

// Subject puts words into the form that the team has on a base.
func (m *Manners) Subject(ctx context.Context, base job.Base, words string) (string, error) {
	habits, err := m.Habits(ctx, base)
	return habits.Form(m.Style, "staging", nil).Write(words), err
}

// CheckRules holds the push that a task would end in against the forge's rules, before
// anything is paid for. It also says how many it could read.
func (m *Manners) CheckRules(
	ctx context.Context, where forge.Ruled, writer summarize.Writer, task job.Task,
) (count int, _ error) {
	branch := m.Prefix.Branch(task.Name, 1)
	rules, err := where.PushRules(ctx, branch)
	if err != nil || len(rules) == 0 {
		return 0, err
	}
	writer, err = m.Dress(ctx, writer, task, job.Fix{})
	if err != nil {
		return 0, err
	}
	sample := &job.Case{Task: task, Words: job.Words{Title: "Handle the input that made it fail"}}
	push := forge.Push{Branch: branch, Message: writer.CommitMessage(sample), Author: m.Author, Signed: m.Git.Signs()}
	return len(rules), push.Check(rules)
}
