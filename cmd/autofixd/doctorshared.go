package main

import (
	"context"
	"fmt"

	"autofixd/internal/chat"
	"autofixd/internal/config"
	"autofixd/internal/daemon"
	"autofixd/internal/doctor"
	"autofixd/internal/job"
	"autofixd/internal/sandbox"
	"autofixd/internal/schedule"
	"autofixd/prompts"
)

// examineShared tries once what the projects have in common, and reports on the sandbox modes that work.
func (a *app) examineShared(ctx context.Context, sheet doctor.Sheet, projects []config.Project) map[config.SandboxMode]*sandbox.Report {
	sheet.OK("config", fmt.Sprintf("%s has %s", a.config.Path, job.Count(len(a.config.Projects), "project")))
	_, err := prompts.Load(a.config.PromptsDir)
	sheet.Failed("prompts", err)
	_, err = a.wireMonitor()
	sheet.Failed("monitor", err)
	sheet.DataDir(a.config.DataDir)

	confined := map[config.SandboxMode]*sandbox.Report{}
	for _, project := range projects {
		if _, tried := confined[project.Sandbox.Mode]; !tried {
			confined[project.Sandbox.Mode] = examineSandbox(ctx, sheet, sandbox.Mode(project.Sandbox.Mode))
		}
	}
	a.examineModels(ctx, sheet, projects)
	a.examineChat(ctx, sheet)
	a.examinePage(sheet)
	a.examineSchedule(sheet)
	return confined
}

func examineSandbox(ctx context.Context, sheet doctor.Sheet, mode sandbox.Mode) *sandbox.Report {
	report, err := sandbox.Probe(ctx, mode)
	if sheet.Failed("sandbox", err) {
		return nil
	}
	if report.Mode != sandbox.ModeNone {
		sheet.OK("sandbox", report.String())
	}
	for _, cost := range report.Costs {
		sheet.WarnInSentences("sandbox", cost)
	}
	return &report
}

func (a *app) examineModels(ctx context.Context, sheet doctor.Sheet, projects []config.Project) {
	tried := map[string]bool{}
	for _, project := range projects {
		capped := project.Limits.USDPerFix > 0 || a.config.Limits.USDPerDay > 0
		for _, model := range []config.Model{project.Models.Triage, project.Models.Fix, project.Models.Review, project.Models.Summary} {
			key := fmt.Sprintln(model.URL, model.Name, model.KeyEnv, model.Prices, capped)
			if tried[key] {
				continue
			}
			tried[key] = true
			// One model in every role, so that another's missing key, or a missing agent, does not hide it.
			alone := project
			alone.Agent = config.Agent{}
			alone.Models = config.Models{Fix: model, Review: model, Triage: model, Summary: model}
			if clients, err := a.wireModels(alone); !sheet.Failed("model", err) {
				sheet.Model(ctx, clients.triage, model, capped)
			}
		}
	}
}

func (a *app) examineChat(ctx context.Context, sheet doctor.Sheet) {
	discord, discordErr := a.config.OptionalSecret("DISCORD_WEBHOOK_URL")
	if !sheet.Failed("chat", discordErr) && !discord.Empty() && !sheet.Failed("chat", chat.CheckDiscordWebhook(ctx, discord)) {
		sheet.OK("chat", "Discord knows the webhook in DISCORD_WEBHOOK_URL")
	}
	slack, slackErr := a.config.OptionalSecret("SLACK_WEBHOOK_URL")
	if !sheet.Failed("chat", slackErr) && !slack.Empty() {
		if _, err := chat.NewSlackWebhook(slack); !sheet.Failed("chat", err) {
			sheet.Warn("chat", "SLACK_WEBHOOK_URL is a URL, but Slack's webhooks cannot be tried without posting", "Look for the summary after the first run that is not dry.")
		}
	}
	bot, err := a.wireBot()
	if !sheet.Failed("chat", err) && bot != nil {
		if channel, err := bot.Discord.Check(ctx); !sheet.Failed("chat", err) {
			sheet.OK("chat", "the Discord bot can see #"+channel)
		}
	}
	if discordErr == nil && discord.Empty() && slackErr == nil && slack.Empty() && bot == nil {
		sheet.OK("chat", "none is set up; `autofixd status` shows the summary")
	}
}

// examinePage leaves the port alone, since a daemon may be listening on it.
func (a *app) examinePage(sheet doctor.Sheet) {
	if a.config.Web.Listen == "" {
		return
	}
	if _, err := a.chosenToken(); !sheet.Failed("page", err) {
		sheet.OK("page", "`autofixd serve` serves it on "+a.config.Web.Listen)
	}
}

func (a *app) examineSchedule(sheet doctor.Sheet) {
	when, err := schedule.Parse(a.config.Schedule, a.config.Location)
	if sheet.Failed("schedule", err) {
		return
	}
	if next := a.localTime(when.Next(a.now())); daemon.HeartbeatIn(a.config.DataDir).Check(a.now()) == nil {
		sheet.OK("schedule", "the next run is at "+next)
	} else {
		sheet.OK("schedule", "once `autofixd serve` is started, the next run is at "+next)
	}
}
