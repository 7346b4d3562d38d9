package config

import (
	"fmt"
	"slices"
	"testing"
)

func TestAnAgentsModel(t *testing.T) {
	const (
		xai    = "https://api.x.ai/v1 XAI_API_KEY"
		priced = "\n    model: {fix: {name: grok-4.6, prices: {input: 1, output: 2}}}"
	)
	for keys, want := range map[string]string{
		"agent: grok" + priced:                             "grok-4.6 " + xai + " priced:true review:grok-4.6",
		"agent: grok\n    agent_model: grok-4.5" + priced:  "grok-4.5 " + xai + " priced:false review:grok-4.6",
		"agent: grok\n    model: {fix: default}":           "default " + xai + " priced:false review:grok-4.7",
		"agent: claude" + priced:                           "default https://api.anthropic.com/v1 ANTHROPIC_API_KEY priced:false review:grok-4.6",
		"agent: codex\n    agent_model: {key_env: MY_KEY}": "default https://api.openai.com/v1 MY_KEY priced:false review:grok-4.7",
	} {
		config := load(t, "projects:\n  - name: shop\n    sentry: {org: acme, project: shop}\n    repo: https://gitlab.com/acme/shop.git\n    "+keys)
		project := config.Projects[0]
		model := project.Agent.Model
		equal(t, fmt.Sprintf("%s %s %s priced:%t review:%s", model.Name, model.URL, model.KeyEnv, model.Prices != nil, project.Models.Review.Name), want)
		equal(t, slices.Contains(config.secretVariables(), model.KeyEnv), true)
	}
}
