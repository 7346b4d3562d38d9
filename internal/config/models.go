package config

import "cmp"

func (k modelsKeys) resolve() Models {
	effort := defaultEffort
	shared := modelKeys{URL: k.URL, KeyEnv: k.KeyEnv}
	reasoning := modelKeys{URL: k.URL, KeyEnv: k.KeyEnv, Effort: &effort}
	return Models{
		Fix:     k.Fix.over(reasoning).resolve(),
		Review:  k.Review.following(k.Fix).over(reasoning).resolve(),
		Triage:  k.Triage.over(shared).resolve(),
		Summary: k.Summary.following(k.Triage).over(shared).resolve(),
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
		Name:   cmp.Or(k.Name, base.Name),
		URL:    cmp.Or(k.URL, base.URL),
		Effort: cmp.Or(k.Effort, base.Effort),
		KeyEnv: cmp.Or(k.KeyEnv, base.KeyEnv),
		Prices: cmp.Or(k.Prices, base.Prices),
	}
}

func (k modelKeys) resolve() Model {
	model := Model{Name: string(k.Name), URL: string(k.URL), KeyEnv: string(k.KeyEnv)}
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
