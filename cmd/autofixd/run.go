package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"autofixd/internal/job"
	"autofixd/internal/night"
	"autofixd/internal/source/sentry"
	"autofixd/internal/state"
	"autofixd/internal/wiring"
)

func (a *app) runCommand() *cobra.Command {
	var issue, project string
	request := night.Request{StartedBy: "cli"}
	command := &cobra.Command{
		Use:   "run",
		Short: "Do one run now",
		Long: "Do one run now, as the schedule would. The summary goes to stdout and the steps to stderr.\n\n" +
			exitCodeHelp,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			// An empty --issue, as from an unset shell variable, must not start a whole night.
			if command.Flags().Changed("issue") {
				ref, err := sentry.ParseRef(issue)
				if err != nil {
					return err
				}
				request.Issue = &ref
			} else if request.Force {
				return badUsage("--force retries one handled error, and none is named", "Add --issue ID.")
			}
			if request.FollowUpOnly && request.Issue != nil {
				return badUsage("--follow-up takes up no new error, and --issue names one", "Leave out one of the two.")
			}
			return a.run(command.Context(), project, request, "")
		},
	}
	flags := command.Flags()
	flags.StringVar(&issue, "issue", "", "work on one error: its short `ID`, numeric id or URL")
	flags.StringVar(&project, "project", "", "only the project of this `NAME`")
	flags.BoolVar(&request.DryRun, "dry-run", false,
		"push and open nothing; leave the issue, merge request and patch as files")
	flags.BoolVar(&request.Force, "force", false, "with --issue, try again even if the error is handled")
	flags.BoolVar(&request.FollowUpOnly, "follow-up", false,
		"only look after what is open or merged; take up no new error")
	a.addJSONFlag(command)
	return command
}

// run does one run and prints its result. A notice is put before the summary.
func (a *app) run(ctx context.Context, project string, request night.Request, notice string) error {
	if err := a.load(); err != nil {
		return err
	}
	projects, err := a.selected(project)
	if err != nil {
		return err
	}
	store, err := state.Open(ctx, a.config.DataDir, a.now)
	if err != nil {
		if chat, chatErr := a.wiring().Chat(nil); chatErr == nil {
			announceFailure(ctx, chat, request, err)
		}
		return err
	}
	defer store.Close()
	console := a.console()
	person := a.attend(ctx, store, console.Watch)
	defer person.leave()
	request.Started, console.Watch = person.started, person.watch
	wired, err := a.wiring().Night(ctx, store, projects, request.DryRun, console)
	if err != nil {
		return err
	}
	if !request.DryRun {
		defer wired.Chat.Deliver(a.withLog(ctx))
	}
	report, err := wired.Night.Run(ctx, request)
	if err != nil {
		announceFailure(ctx, wired.Chat, request, err)
		return err
	}
	report.Summary = notice + report.Summary
	_ = a.say(a.stderr, "")
	if err := a.print(newRunJSON(report), report.Summary); err != nil {
		return err
	}
	if failure := job.Worst(report.Failures()); failure != nil {
		return summarised{failure}
	}
	return nil
}

// announceFailure tells chat why a night could not start, since nobody may be reading stderr.
func announceFailure(ctx context.Context, chat wiring.Chat, request night.Request, err error) {
	if !request.DryRun && !request.FollowUpOnly && !errors.Is(err, state.ErrLocked) {
		_ = chat.Post.AnnounceFailure(ctx, err)
	}
}
