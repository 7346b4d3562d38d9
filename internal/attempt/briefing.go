package attempt

import (
	"autofixd/internal/job"
	"autofixd/prompts"
)

// Source is the base commit.
type Source interface {
	ReadFile(path string) ([]byte, error)
}

// Briefing writes the fixer's prompts. The first holds all that the fixer would
// otherwise spend its first turns looking for.
type Briefing struct {
	Prompts     *prompts.Set
	Source      Source
	Frames      Frames
	NearestTest func(path string, except ...string) string
	Commands    job.Commands
	Services    []job.Service
	// Rules say what a change may not touch.
	Rules string
}

type taskInput struct {
	Task     job.Task
	Excerpts []excerpt
	Survey   survey
	Test     *testFile
	Commands job.Commands
	Services []string
	Rules    string
	// CaseFiles lie in CaseDir.
	CaseFiles []job.CaseFile
	CaseDir   string
}

// task also puts the files that the prompt names beside the copy.
func (b Briefing) task(task job.Task, in Copy) (string, error) {
	files, err := b.caseFiles(task)
	if err == nil {
		err = in.Show(files)
	}
	if err != nil {
		return "", err
	}
	input := taskInput{
		Task: task, Excerpts: b.excerpts(task.Sites), Test: b.test(task.Sites), Commands: b.Commands, Rules: b.Rules,
		CaseFiles: files, CaseDir: in.Workspace().Case,
		Survey: survey{b.Frames, task.Error.Latest},
	}
	for _, service := range b.Services {
		input.Services = append(input.Services, service.Name)
	}
	if task.Revision != nil {
		return b.Prompts.Render("revise", input)
	}
	return b.Prompts.Render("task", input)
}

func (b Briefing) repair(reasons []job.Reason) (string, error) {
	return b.Prompts.Render("repair", reasons)
}
