package config

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"autofixd/internal/disk"
	"autofixd/internal/job"
	"autofixd/internal/schedule"
)

// Load reads the config at path and the .env beside it. environ is the real
// environment, which wins over .env; the process's own is never changed.
func Load(path string, environ []string) (*Config, error) {
	return loadWith(path, environ, readDocument, (*Config).setProjects)
}

func loadWith(path string, environ []string, read func(path string) (place, error), finish func(*Config, place, fileKeys) error) (*Config, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, fmt.Errorf("find the config: %w", err)
	}
	top, err := read(path)
	if err != nil {
		return nil, err
	}
	keys := defaultFile()
	if err := decodeInto(top, &keys); err != nil {
		return nil, err
	}
	config := &Config{
		Path:         path,
		Schedule:     keys.Schedule,
		Location:     keys.Timezone.Location,
		ConfirmAfter: time.Duration(keys.ConfirmAfter),
		KeepRuns:     time.Duration(keys.KeepRuns),
		Concurrency:  int(keys.Concurrency),
		Limits:       keys.Limits.resolve(),
		Web:          keys.Web.resolve(),
	}
	if config.variables, err = readVariables(filepath.Join(filepath.Dir(path), ".env"), environ); err != nil {
		return nil, err
	}
	_, err = schedule.Parse(config.Schedule, config.Location)
	if problem, ok := errors.AsType[*job.Problem](err); ok {
		return nil, top.at("schedule").fail("cannot be used: "+problem.Cause, problem.Remedy)
	}
	if keys.FollowUp != "" {
		followUp, err := schedule.Parse(keys.FollowUp, config.Location)
		if problem, ok := errors.AsType[*job.Problem](err); ok {
			return nil, top.at("follow_up").fail("cannot be used: "+problem.Cause, problem.Remedy)
		}
		config.FollowUp = &followUp
	}
	if err := config.setFolders(top, keys); err != nil {
		return nil, err
	}
	if err := config.setChat(top, keys); err != nil {
		return nil, err
	}
	if err := finish(config, top, keys); err != nil {
		return nil, err
	}
	return config, nil
}

func (c *Config) setFolders(top place, keys fileKeys) error {
	c.DataDir, c.WorkDir = c.absolute(string(keys.DataDir)), c.absolute(string(keys.WorkDir))
	if within(c.DataDir, c.WorkDir) || within(c.WorkDir, c.DataDir) {
		at := top.at("work_dir")
		if !at.given() {
			at = top.at("data_dir")
		}
		return at.fail(fmt.Sprintf("puts one of data_dir (%s) and work_dir (%s) inside the other", c.DataDir, c.WorkDir),
			"Give them separate folders: the first must be kept, and the second is safe to delete.")
	}
	if within(c.WorkDir, c.Path) {
		return top.at("work_dir").fail("holds the config itself", "Give it a folder of its own, since it must be safe to delete.")
	}
	if keys.PromptsDir != "" {
		c.PromptsDir = c.absolute(keys.PromptsDir)
	}
	return nil
}

func (c *Config) setProjects(top place, keys fileKeys) error {
	if len(keys.Projects) == 0 {
		return top.at("projects").fail("is missing or empty", "List at least one, like this:"+minimalConfig)
	}
	for _, at := range keys.Projects {
		project, err := c.readProject(at, keys)
		if err != nil {
			return err
		}
		for i, earlier := range c.Projects {
			// Some file systems would give Shop and shop one folder.
			if strings.EqualFold(earlier.Name, project.Name) {
				return at.at("name").fail(fmt.Sprintf("%q is taken by the project on line %d", project.Name, keys.Projects[i].line),
					"Give each project its own name.")
			}
		}
		c.Projects = append(c.Projects, project)
	}
	return nil
}

// absolute starts a relative path at the config's folder, and ~ at the home folder.
func (c *Config) absolute(path string) string {
	if home := c.variables.process("HOME"); home != "" && (path == "~" || strings.HasPrefix(path, "~/")) {
		path = home + path[1:]
	}
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(filepath.Dir(c.Path), path)
}

// within reports whether path is folder or lies below it, links followed.
func within(folder, path string) bool {
	_, inside := disk.Below(disk.RealPath(folder), disk.RealPath(path))
	return inside
}
