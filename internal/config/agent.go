package config

import (
	"cmp"
	"reflect"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Agent is an outside agent that takes the place of the built-in fixer.
type Agent struct {
	// Name is a known agent's, or a command line. It is empty for the built-in fixer.
	Name  string `key:"agent" as:"agent" default:"builtin"`
	Model Model  `key:"agent_model"`
	// UseLogin passes over the key for the user's own login.
	UseLogin bool `key:"agent_sign_in" choices:"auto login" default:"auto"`
}

// agentsChoice is the model's name that leaves the choice to the agent.
const agentsChoice = "default"

func agent(text string) (string, *fault) {
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil || len(file.Stmts) != 1 {
		return "", isNot(text, "an agent or one command line",
			"Write builtin, grok, opencode, claude or codex, or the command that starts an ACP agent.")
	}
	if text == "builtin" {
		return "", nil
	}
	return text, nil
}

// usualModel is model.fix, except for the agents that cannot work with its server.
func (a Agent) usualModel(models Models) Model {
	ownChoice := Model{Name: agentsChoice, given: []string{"name"}}
	switch a.Name {
	case "claude":
		return ownChoice.over(onServer("https://api.anthropic.com/v1", "ANTHROPIC_API_KEY"))
	case "codex":
		return ownChoice.over(onServer("https://api.openai.com/v1", "OPENAI_API_KEY"))
	}
	return models.Fix.over(onServer(models.URL, models.KeyEnv))
}

// setModels resolves each role's model, and the agent's.
func (c *Config) setModels(project *Project, _ place) error {
	written, agent := project.Models, &project.Agent
	project.Models = written.resolve()
	if agent.Name == "" {
		*agent = Agent{}
		return nil
	}
	usual := agent.usualModel(written)
	if cmp.Or(agent.Model.Name, usual.Name) != usual.Name {
		usual = usual.without("prices", "effort")
	}
	agent.Model = agent.Model.fallingBackOn(usual).resolve(defaultEffort)
	if project.Models.Review.Name != agentsChoice {
		return nil
	}
	// The review follows model.fix, but no server has a model of that name.
	var defaults Models
	err := c.setDefaults(reflect.ValueOf(&defaults).Elem())
	written.Fix.Name, written.Review = defaults.Fix.Name, written.Review.without("name")
	project.Models.Review = written.resolve().Review
	return err
}
