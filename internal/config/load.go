package config

import (
	"fmt"
	"path/filepath"
	"reflect"
	"strings"

	"autofixd/internal/system/disk"
)

// Load reads the config at path and the .env beside it. environ is the real
// environment, which wins over .env; the process's own is never changed.
func Load(path string, environ []string) (*Config, error) {
	return loadWith(path, environ, readDocument, (*Config).setProjects)
}

func loadWith(
	path string, environ []string, read func(path string) (place, error), finish func(*Config, place) error,
) (*Config, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, fmt.Errorf("find the config: %w", err)
	}
	top, err := read(path)
	if err != nil {
		return nil, err
	}
	config := &Config{Path: path}
	config.variables, err = readVariables(filepath.Join(filepath.Dir(path), ".env"), environ)
	if err != nil {
		return nil, err
	}
	for _, step := range []func(*Config, place) error{
		(*Config).readTopLevel, (*Config).checkFolders, (*Config).checkChat, finish,
	} {
		if err := step(config, top); err != nil {
			return nil, err
		}
	}
	config.Models = config.Models.resolve()
	config.Web.addOwnHost()
	return config, nil
}

func (c *Config) readTopLevel(top place) error {
	block := reflect.ValueOf(c).Elem()
	if err := c.setDefaults(block); err != nil {
		return err
	}
	// Schedules are read in the zone, wherever in the file it stands.
	if err := c.decode(top.at("timezone"), key{kind: "timezone"}, reflect.ValueOf(&c.Location).Elem()); err != nil {
		return err
	}
	return c.decodeKeys(top, block)
}

func (c *Config) checkFolders(top place) error {
	if within(c.DataDir, c.WorkDir) || within(c.WorkDir, c.DataDir) {
		at := top.at("work_dir")
		if !at.given() {
			at = top.at("data_dir")
		}
		return at.fail(
			fmt.Sprintf("puts one of data_dir (%s) and work_dir (%s) inside the other", c.DataDir, c.WorkDir),
			"Give them separate folders: the first must be kept, and the second is safe to delete.")
	}
	if within(c.WorkDir, c.Path) {
		return top.at("work_dir").fail("holds the config itself",
			"Give it a folder of its own, since it must be safe to delete.")
	}
	return nil
}

func (c *Config) setProjects(top place) error {
	if err := c.readProjects(top); err != nil {
		return err
	}
	if len(c.Projects) == 0 {
		return top.at("projects").fail("is missing or empty", "List at least one, like this:"+minimalConfig)
	}
	return nil
}

func (c *Config) readProjects(top place) error {
	items, err := top.at("projects").filledItems()
	if err != nil {
		return err
	}
	for _, at := range items {
		at.path = "" // a project is the root of its own key paths
		project, err := c.readProject(at)
		if err != nil {
			return err
		}
		for i, earlier := range c.Projects {
			// Some file systems would give Shop and shop one folder.
			if strings.EqualFold(earlier.Name, project.Name) {
				cause := fmt.Sprintf("%q is taken by the project on line %d", project.Name, items[i].line)
				return at.at("name").fail(cause, "Give each project its own name.")
			}
		}
		c.Projects = append(c.Projects, project)
	}
	return nil
}

func (c *Config) path(text string) (string, *fault) {
	text, fault := filled(text)
	return c.absolute(text), fault
}

func (c *Config) optionalPath(text string) (string, *fault) {
	if text == "" {
		return "", nil
	}
	return c.path(text)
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
