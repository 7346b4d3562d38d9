package config

import (
	"errors"
	"os"
)

// LoadForFix is Load for work on a local checkout. The file needs no projects, and
// need not exist if it is optional. DataDir and WorkDir are empty where the file
// neither names them nor has a project that would use them.
func LoadForFix(path string, environ []string, optional bool) (*Config, error) {
	read := func(path string) (place, error) {
		if _, err := os.Lstat(path); optional && errors.Is(err, os.ErrNotExist) {
			return place{file: path, line: 1}, nil
		}
		return readDocument(path)
	}
	return loadWith(path, environ, read, (*Config).setAnyProjects)
}

func (c *Config) setAnyProjects(top place) error {
	c.Unlisted = Project{Models: c.Models.resolve(), Limits: c.Limits, Sandbox: c.Sandbox}
	if err := c.readProjects(top); err != nil || len(c.Projects) > 0 {
		return err
	}
	if !top.at("data_dir").given() {
		c.DataDir = ""
	}
	if !top.at("work_dir").given() {
		c.WorkDir = ""
	}
	return nil
}
