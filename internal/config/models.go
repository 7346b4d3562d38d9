package config

import (
	"cmp"
	"strings"
)

func (k modelsKeys) resolve() Models {
	shared := modelKeys{URL: k.URL, KeyEnv: k.KeyEnv}
	return Models{
		Fix:     k.Fix.over(shared).resolve(defaultEffort),
		Review:  k.Review.following(k.Fix).over(shared).resolve(defaultEffort),
		Triage:  k.Triage.over(shared).resolve(""),
		Summary: k.Summary.following(k.Triage).over(shared).resolve(""),
	}
}

// following gives a role that names no model of its own the leader's.
func (k modelKeys) following(leader modelKeys) modelKeys {
	if k.Name == "" || k.Name == leader.Name {
		return k.over(leader)
	}
	return k
}

func (k modelKeys) over(base modelKeys) modelKeys {
	return modelKeys{
		Name:    cmp.Or(k.Name, base.Name),
		URL:     cmp.Or(k.URL, base.URL),
		Effort:  cmp.Or(k.Effort, base.Effort),
		KeyEnv:  cmp.Or(k.KeyEnv, base.KeyEnv),
		Dialect: cmp.Or(k.Dialect, base.Dialect),
		Prices:  cmp.Or(k.Prices, base.Prices),
	}
}

func (k modelKeys) resolve(usualEffort string) Model {
	model := Model{Name: string(k.Name), URL: string(k.URL), KeyEnv: string(k.KeyEnv)}
	if k.KeyEnv == noKey {
		model.KeyEnv = ""
	}
	// The name tells xAI behind a proxy too. OpenRouter's names start with x-ai/.
	xai := strings.HasPrefix(model.Name, "grok") || strings.HasPrefix(model.URL+"/", "https://api.x.ai/")
	if model.Plain = k.Dialect == "plain" || k.Dialect == "" && !xai; !model.Plain {
		// Other servers refuse an effort for a model that does not reason.
		model.Effort = usualEffort
	}
	if k.Effort != nil {
		model.Effort = *k.Effort
	}
	if prices := k.Prices; prices != nil {
		model.Prices = &Prices{
			Input:       float64(*prices.Input),
			CachedInput: float64(*cmp.Or(prices.CachedInput, prices.Input)),
			Output:      float64(*prices.Output),
		}
	}
	return model
}

// keyVariable names a model's key, or says that its server takes none.
type keyVariable variable

const noKey = "none"

func (v *keyVariable) set(text string) *fault {
	if text == noKey {
		*v = noKey
		return nil
	}
	return (*variable)(v).set(text)
}
