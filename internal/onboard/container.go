package onboard

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"autofixd/deploy"
	"autofixd/internal/config"
	"autofixd/internal/job"
	"autofixd/internal/onboard/container"
	"autofixd/internal/onboard/detect"
	"autofixd/internal/text/escape"
)

// Container is what WriteContainer did.
type Container struct {
	Written []string `json:"written"`
	// Kept are the files that existed, and differ from what init would write now.
	Kept  []string `json:"kept"`
	Notes []string `json:"notes"`
	// Compose is the compose file.
	Compose string `json:"compose"`
}

type file struct {
	path, content string
	mode          fs.FileMode
}

// WriteContainer writes what Compose needs to run a config, and leaves each file that exists. running is this
// program. proposed are Debian packages that neither the CI nor the config names.
func (s Starter) WriteContainer(
	ctx context.Context, loaded *config.Config, running string, proposed []string,
) (Container, error) {
	needs, err := s.needs(ctx, loaded.Projects)
	if err != nil {
		return Container{}, err
	}
	dockerfile, notes, err := container.Dockerfile(append(needs, container.Needs{Packages: proposed}))
	if err != nil {
		return Container{}, err
	}
	compose := s.compose(ctx, loaded)
	composeText, err := compose.Text()
	if err != nil {
		return Container{}, err
	}
	if _, err := os.Lstat(compose.Path); err == nil && !container.IsOurs(compose.Path) {
		return Container{}, job.Misconfiguration(compose.Path+" is not from init, which overwrites nothing",
			"Move it away, and run `autofixd init --container` again.")
	}
	made := Container{Written: []string{}, Kept: []string{}, Compose: compose.Path}
	made.Notes = append(s.outOfReach(loaded), notes...)
	// The build sees only this folder, so neither the application nor .env can reach the image.
	inContext := func(name string) string { return filepath.Join(compose.Context, name) }
	files := []file{
		{compose.Path, composeText, 0o644}, {inContext("Dockerfile"), dockerfile, 0o644},
		{inContext("seccomp.json"), deploy.Seccomp, 0o644}, {
			inContext("seccomp.LICENSE"), deploy.SeccompLicence, 0o644,
		},
		{inContext(".gitignore"), "# `autofixd init --container` puts it back.\n/autofixd\n", 0o644},
	}
	if binary := container.Binary(running); binary != "" {
		content, err := os.ReadFile(binary)
		if err != nil {
			return made, err
		}
		files = append(files, file{inContext("autofixd"), string(content), 0o755})
	} else if _, err := os.Stat(inContext("autofixd")); err != nil {
		made.Notes = append(made.Notes, "This autofixd cannot run in the image, which is Debian 12. "+
			"Before you build, copy the one from a release's archive for Linux to "+inContext("autofixd")+
			", or run this in autofixd's source:\n"+
			"  CGO_ENABLED=0 GOOS=linux go build -o "+escape.ShellWord(inContext("autofixd"))+" ./cmd/autofixd")
	}
	if _, err := os.Lstat(s.envFile()); err != nil && compose.EnvFile != "" {
		if err := s.ignore(ctx, &Result{}, s.envFile()); err != nil {
			return made, err
		}
		files = append(files, file{s.envFile(), envTemplate(loaded.Projects[0]), 0o600})
	}
	err = made.write(files)
	return made, err
}

func (c *Container) write(files []file) error {
	for _, each := range files {
		switch err := create(each.path, each.content, each.mode); {
		case err == nil:
			c.Written = append(c.Written, each.path)
		case !errors.Is(err, fs.ErrExist):
			return err
		default:
			if old, _ := os.ReadFile(each.path); string(old) != each.content {
				c.Kept = append(c.Kept, each.path)
			}
		}
	}
	return nil
}

// needs adds what the config's own commands use to what the CI does, since they may have been changed.
func (s Starter) needs(ctx context.Context, projects []config.Project) (needs []container.Needs, _ error) {
	files, err := s.Checkout.Tracked(ctx)
	if err != nil {
		return nil, err
	}
	for _, project := range projects {
		recipe, err := s.Configured(ctx, project)
		if err != nil {
			return nil, err
		}
		lines := strings.Join([]string{project.Setup, project.Build, project.Lint, project.Test}, "\n")
		needs = append(needs, container.Needs{
			Toolchains: append(recipe.Toolchains, detect.ToolchainsOf(files, project.Dir, lines)...),
			Packages:   recipe.Packages, Services: project.Services,
			Scripts: detect.WithScripts(files, project.Dir, lines),
		})
	}
	return needs, nil
}

// compose lies beside the config, unless it would hide the application's own from `docker compose`.
func (s Starter) compose(ctx context.Context, loaded *config.Config) container.Compose {
	beside := filepath.Dir(s.ConfigPath)
	compose := container.Compose{
		Path: filepath.Join(beside, s.own("compose.yaml")), Context: filepath.Join(beside, s.own("container")),
		Config: s.ConfigPath, EnvFile: s.envFile(),
		Name: fmt.Sprintf("autofixd-%s-%.3x", loaded.Projects[0].Name, sha256.Sum256([]byte(loaded.Projects[0].Repo))),
	}
	plain := filepath.Join(beside, "compose.yaml")
	if container.IsOurs(plain) || container.FoundFrom(beside) == "" && !container.IsOurs(compose.Path) {
		compose.Path = plain
	}
	if info, err := os.Stat(s.envFile()); err == nil && info.IsDir() || s.Checkout.Tracks(ctx, s.envFile()) {
		compose.EnvFile, compose.Variables = "", []string{"DISCORD_WEBHOOK_URL", "SLACK_WEBHOOK_URL"}
		for _, project := range loaded.Projects {
			for _, secret := range secretsOf(project) {
				compose.Variables = append(compose.Variables, secret.Name)
			}
		}
		slices.Sort(compose.Variables)
		compose.Variables = slices.Compact(compose.Variables)
	}
	return compose
}

// outOfReach names what works on the host and would not in the container.
func (s Starter) outOfReach(loaded *config.Config) []string {
	notes := []string{}
	if info, err := os.Stat(s.ConfigPath); err == nil && info.Mode().Perm()&0o004 == 0 {
		notes = append(notes,
			"The container's user cannot read the config. Run `chmod a+r "+escape.ShellWord(s.ConfigPath)+"`.")
	}
	beside := filepath.Dir(s.ConfigPath)
	if loaded.DataDir != filepath.Join(beside, "data") && loaded.DataDir != filepath.Join(beside, s.own("data")) {
		notes = append(notes, "data_dir does not lead into the container's volume, so the state would be lost or "+
			"could not be written. Set it to "+s.own("data")+", or mount its folder in the compose file.")
	}
	for _, project := range loaded.Projects {
		if !strings.Contains(project.Repo, "://") {
			notes = append(notes, "The repo of "+project.Name+" is a folder, which the container cannot see. "+
				"Set repo to its URL, or mount the folder in the compose file.")
		}
	}
	return notes
}
