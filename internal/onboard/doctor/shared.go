package doctor

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"autofixd/internal/config"
	"autofixd/internal/daemon"
	"autofixd/internal/daemon/monitor"
	"autofixd/internal/daemon/schedule"
	"autofixd/internal/frontend/chat"
	"autofixd/internal/sandbox"
	"autofixd/internal/source"
	"autofixd/internal/text/phrase"
	"autofixd/prompts"
)

// examineShared tries once what the projects have in common, and reports on the sandbox modes that work.
func (d doctor) examineShared(
	ctx context.Context, sheet Sheet, projects []config.Project,
) map[config.SandboxMode]*sandbox.Confinement {
	sheet.OK("config",
		fmt.Sprintf("%s has %s", d.wiring.Config.Path, phrase.Count(len(d.wiring.Config.Projects), "project")))
	_, err := prompts.Load(d.wiring.Config.PromptsDir)
	sheet.Failed("prompts", err)
	d.examineMonitor(sheet)
	sheet.DataDir(d.wiring.Config.DataDir)

	confined := map[config.SandboxMode]*sandbox.Confinement{}
	for _, project := range projects {
		if _, tried := confined[project.Sandbox.Mode]; !tried {
			report := examineSandbox(ctx, sheet, sandbox.Mode(project.Sandbox.Mode))
			confined[project.Sandbox.Mode] = report
			examineSharedTmp(sheet, report, min(d.wiring.Config.Concurrency, len(d.wiring.Config.Projects)))
		}
	}
	d.examineModels(ctx, sheet, projects)
	d.examineChat(ctx, sheet)
	d.examinePage(sheet)
	d.examineSchedule(sheet)
	return confined
}

func examineSandbox(ctx context.Context, sheet Sheet, mode sandbox.Mode) *sandbox.Confinement {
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
	for _, refusal := range report.Refused {
		if refusal.Rare { // the others are among the costs
			sheet.Add(Line{Check: "sandbox", Status: OK, Text: refusal.What, Remedy: refusal.Remedy})
		}
	}
	return &report
}

func examineSharedTmp(sheet Sheet, report *sandbox.Confinement, projectsAtOnce int) {
	if report != nil && report.SharedTmp && projectsAtOnce > 1 {
		sheet.Warn("sandbox",
			"this host allows no mounts, so projects that run at once cannot use the same name in /tmp",
			"If their tests do, set `concurrency: 1`, or give each project a container.")
	}
}

func (d doctor) examineModels(ctx context.Context, sheet Sheet, projects []config.Project) {
	tried := map[string]bool{}
	for _, project := range projects {
		capped := project.Limits.USDPerFix > 0 || d.wiring.Config.Limits.USDPerDay > 0
		for _, model := range []config.Model{
			project.Models.Triage, project.Models.Fix, project.Models.Review, project.Models.Summary,
		} {
			key := fmt.Sprintln(model.URL, model.Name, model.KeyEnv, model.Prices, capped)
			if tried[key] {
				continue
			}
			tried[key] = true
			if client, err := d.wiring.Model(project, model, d.wiring.Retry); !sheet.Failed("model", err) {
				sheet.Model(ctx, client, model, capped)
			}
		}
	}
}

func (d doctor) examineChat(ctx context.Context, sheet Sheet) {
	discord, discordErr := d.wiring.Config.OptionalSecret("DISCORD_WEBHOOK_URL")
	if !sheet.Failed("chat", discordErr) && !discord.Empty() &&
		!sheet.Failed("chat", chat.CheckDiscordWebhook(ctx, discord)) {
		sheet.OK("chat", "Discord knows the webhook in DISCORD_WEBHOOK_URL")
	}
	slack, slackErr := d.wiring.Config.OptionalSecret("SLACK_WEBHOOK_URL")
	if !sheet.Failed("chat", slackErr) && !slack.Empty() {
		if _, err := chat.NewSlackWebhook(slack); !sheet.Failed("chat", err) {
			sheet.Warn("chat", "SLACK_WEBHOOK_URL is a URL, but Slack's webhooks cannot be tried without posting",
				"Look for the summary after the first run that is not dry.")
		}
	}
	bot, err := d.wiring.Bot()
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
func (d doctor) examinePage(sheet Sheet) {
	if d.wiring.Config.Web.Listen == "" {
		return
	}
	if _, err := d.wiring.ChosenPageToken(); !sheet.Failed("page", err) {
		sheet.OK("page", "`autofixd serve` serves it on "+d.wiring.Config.Web.Listen)
	}
}

func (d doctor) examineSchedule(sheet Sheet) {
	when, err := schedule.Parse(d.wiring.Config.Schedule, d.wiring.Config.Location)
	if sheet.Failed("schedule", err) {
		return
	}
	next := when.Next(d.wiring.Now()).In(d.wiring.Config.Location).Format(phrase.TimeLayout)
	if daemon.HeartbeatIn(d.wiring.Config.DataDir).Check(d.wiring.Now()) == nil {
		sheet.OK("schedule", "the next run is at "+next)
	} else {
		sheet.OK("schedule", "once `autofixd serve` is started, the next run is at "+next)
	}
}

func (d doctor) examineMonitor(sheet Sheet) {
	_, err := d.wiring.Monitor()
	dsn, _ := d.wiring.Config.OptionalSecret(monitor.Variable) // Monitor has said what is wrong with it
	address, unset := url.Parse(dsn.Reveal())
	if sheet.Failed("monitor", err) || unset != nil || dsn.Empty() {
		return
	}
	host := source.Host(address)
	isItsServer := func(project config.Project) bool {
		server, ok := source.WebAddress(project.Sentry.URL)
		return ok && project.Sentry.Kind != config.TrackerSentry && source.Host(server) == host
	}
	if slices.ContainsFunc(d.wiring.Config.Projects, isItsServer) || strings.Contains(host, string(config.TrackerGlitchTip)) {
		sheet.Warn("monitor", monitor.Variable+" names a server that ignores check-ins, so a missed night raises no alarm",
			"Panics are still reported. Have your own monitoring run `autofixd health`, or use a DSN of Sentry's.")
	}
}
