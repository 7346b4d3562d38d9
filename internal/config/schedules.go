package config

import (
	"errors"
	"time"

	"autofixd/internal/daemon/schedule"
	"autofixd/internal/job"
)

// cron checks a cron line, and keeps it as text.
func (c *Config) cron(text string) (string, *fault) {
	_, fault := c.parseCron(text)
	return text, fault
}

// schedule is nil for an empty line.
func (c *Config) schedule(text string) (*schedule.Schedule, *fault) {
	if text == "" {
		return nil, nil
	}
	return c.parseCron(text)
}

func (c *Config) timeOfDay(text string) (*schedule.Schedule, *fault) {
	at, err := time.Parse("15:04", text)
	if err != nil {
		return nil, isNot(text, "a time of day", `Write hours and minutes on the 24-hour clock, such as "08:00".`)
	}
	return c.parseCron(at.Format("04 15 * * *"))
}

func (c *Config) parseCron(line string) (*schedule.Schedule, *fault) {
	parsed, err := schedule.Parse(line, c.Location)
	if problem, ok := errors.AsType[*job.Problem](err); ok {
		return nil, &fault{"cannot be used: " + problem.Cause, problem.Remedy}
	}
	return &parsed, nil
}
