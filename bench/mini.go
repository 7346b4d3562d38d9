package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"autofixd/internal/standin/model"
)

// mini has only a shell, and ends its work with a word of its own.
func mini() fixer {
	run := func(command string) model.Reply { return call("bash", arguments{"command": command}) }
	return fixer{
		name: "mini-swe-agent", agent: "builtin", run: run,
		read:  func(path string) model.Reply { return run("cat " + path) },
		write: func(path, text string) model.Reply { return run("cat >" + path + " <<'END'\n" + text + "END") },
		edit: func(path, oldText, newText string) model.Reply {
			return run(fmt.Sprintf("sed -i 's/^%s/%s/' %s", oldText, newText, path))
		},
	}
}

// compareMini gives mini-swe-agent the built-in fixer's task. It is no agent for a night, so only the turns compare.
func (b bench) compareMini(ctx context.Context, ours traffic) error {
	program := filepath.Join(os.Getenv("AUTOFIXD_TEST_AGENTS"), "mini/bin/mini")
	if _, err := os.Stat(program); err != nil {
		return errors.New(`mini-swe-agent is missing; install it with eval "$(.ci/agents --peers)"`)
	}
	turns := mini().turns(0)
	turns[len(turns)-1] = turns[len(turns)-1].And(mini().run("echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT"))
	team := usualTeam()
	team.fixer, team.files = mini(), 100
	return b.inWorld(ctx, team, func(w *world) error {
		server := model.New(token, model.Sequence(turns...))
		if _, err := git(ctx, w.dir, nil, "clone", w.repo, "clone"); err != nil {
			return err
		}
		cmd := exec.CommandContext(ctx, program, "--model", "openai/gpt-x", "--task", ours.task, "--yolo", "--exit-immediately")
		cmd.Dir, cmd.Env = filepath.Join(w.dir, "clone"), []string{
			systemPath, "HOME=" + w.dir, "OPENAI_API_KEY=" + token, "OPENAI_BASE_URL=" + w.serve(server) + "/v1",
			// Without these it asks questions, and looks prices up on the web.
			"MSWEA_CONFIGURED=true", "MSWEA_COST_TRACKING=ignore_errors", "LITELLM_LOCAL_MODEL_COST_MAP=True",
		}
		if output, err := cmd.CombinedOutput(); err != nil || len(server.Requests()) != len(turns) {
			return errors.Join(err, fmt.Errorf("mini-swe-agent took %d turns:\n%s", len(server.Requests()), output))
		}
		sent := 0
		for _, request := range server.Requests() {
			sent += len(request.Body)
		}
		compare("mini-swe-agent, sent in the fixer's turns", "kB", float64(ours.inTurns)/1e3, float64(sent)/1e3, noTarget)
		return nil
	})
}
