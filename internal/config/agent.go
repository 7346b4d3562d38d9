package config

import (
	"cmp"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Agent is an outside agent that takes the place of the built-in fixer.
type Agent struct {
	// Name is a known agent's, or a command line. It is empty for the built-in fixer.
	Name  string
	Model Model
	// UseLogin passes over the key for the user's own login.
	UseLogin bool
}

type agent string

const (
	builtinAgent = "builtin"
	// agentsChoice is the model's name that leaves the choice to the agent.
	agentsChoice = "default"
)

func (a *agent) set(text string) *fault {
	if file, err := syntax.NewParser().Parse(strings.NewReader(text), ""); err != nil || len(file.Stmts) != 1 {
		return isNot(text, "an agent or one command line", "Write builtin, grok, opencode, claude or codex, or the command that starts an ACP agent.")
	}
	*a = agent(text)
	return nil
}

// ownServer is for the agents that cannot work with the server of model.fix.
func (a agent) ownServer() (modelKeys, bool) {
	server, ok := map[agent]modelKeys{
		"claude": {Name: agentsChoice, URL: "https://api.anthropic.com/v1", KeyEnv: "ANTHROPIC_API_KEY"},
		"codex":  {Name: agentsChoice, URL: "https://api.openai.com/v1", KeyEnv: "OPENAI_API_KEY"},
	}[a]
	return server, ok
}

func setAgent(project *Project, _ place, keys projectKeys) error {
	if keys.Agent == builtinAgent {
		return nil
	}
	models := keys.Model
	base, own := keys.Agent.ownServer()
	if !own {
		base = models.Fix.over(modelKeys{URL: models.URL, KeyEnv: models.KeyEnv})
	}
	if cmp.Or(keys.AgentModel.Name, base.Name) != base.Name {
		base.Prices, base.Effort = nil, nil
	}
	project.Agent = Agent{Name: string(keys.Agent), Model: keys.AgentModel.over(base).resolve(defaultEffort), UseLogin: keys.AgentSignIn == "login"}
	// The review follows model.fix, but no server has a model of that name.
	if project.Models.Review.Name == agentsChoice {
		models.Fix.Name, models.Review.Name = defaultFile().Model.Fix.Name, ""
		project.Models.Review = models.resolve().Review
	}
	return nil
}
