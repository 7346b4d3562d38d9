package config

import (
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"autofixd/internal/job"
)

// Models has one model for each role.
type Models struct {
	// URL and KeyEnv are for the roles that name none. Loading moves them there.
	URL     string `key:"url" as:"address" default:"https://api.x.ai/v1"`
	KeyEnv  string `key:"key_env" as:"keyVariable" default:"XAI_API_KEY"`
	Fix     Model  `key:"fix" default:"grok-4.7"`
	Review  Model  `key:"review"`
	Triage  Model  `key:"triage" default:"grok-4.3"`
	Summary Model  `key:"summary"`
}

// Model is a model and the way to reach it.
type Model struct {
	Name string `key:"name" as:"filled"`
	URL  string `key:"url" as:"address"`
	// Effort is empty where the model's own default applies.
	Effort string `key:"effort"`
	// KeyEnv is empty for a server that takes no key.
	KeyEnv  string      `key:"key_env" as:"keyVariable"`
	Dialect job.Dialect `key:"dialect" choices:"xai plain chat"`
	// Prices is nil unless the user gave them.
	Prices *Prices `key:"prices"`

	// given has the keys that were written, until the model is resolved. The others it takes from elsewhere.
	given []string
}

// Prices are in US dollars per million tokens.
type Prices struct {
	Input       float64 `key:"input" as:"price"`
	CachedInput float64 `key:"cached_input" as:"price"`
	Output      float64 `key:"output" as:"price"`
}

const defaultEffort = "medium"

// decodeModel takes a bare name as well as a block. Prices belong to a name, so a
// new name does not inherit them.
func (c *Config) decodeModel(at place, model *Model) error {
	var written Model
	var err error
	if at.node.Kind == yaml.ScalarNode {
		written.given = []string{"name"}
		written.Name, err = readSingle(at, filled)
	} else {
		written.given = givenBelow(at)
		err = c.decodeKeys(at, reflect.ValueOf(&written).Elem())
	}
	if err != nil {
		return err
	}
	inherited := *model
	if written.has("name") && written.Name != inherited.Name {
		inherited = inherited.without("prices")
	}
	*model = written.over(inherited)
	// Prices too are overridden one by one.
	model.Prices = inherited.Prices
	if err := c.decode(at.at("prices"), key{}, reflect.ValueOf(&model.Prices).Elem()); err != nil {
		return err
	}
	if model.Prices != nil && (!model.has("prices.input") || !model.has("prices.output")) {
		return at.at("prices").fail("needs both input and output", "Give them in US dollars per million tokens.")
	}
	return nil
}

// givenBelow lists the keys of a model's block that have a value, with those of its prices.
func givenBelow(at place) []string {
	var given []string
	for _, name := range namesOf(reflect.TypeFor[Model]()) {
		if at.at(name).given() {
			given = append(given, name)
		}
	}
	for _, name := range namesOf(reflect.TypeFor[Prices]()) {
		if at.at("prices", name).given() {
			given = append(given, "prices."+name)
		}
	}
	return given
}

func (m Model) has(name string) bool { return slices.Contains(m.given, name) }

// over takes from base each key that m was not given.
func (m Model) over(base Model) Model {
	for _, key := range keysOf(reflect.TypeFor[Model]()) {
		if !m.has(key.name) {
			key.in(reflect.ValueOf(&m).Elem()).Set(key.in(reflect.ValueOf(base)))
		}
	}
	m.given = slices.Concat(m.given, base.given)
	return m
}

// without forgets keys, and those below them.
func (m Model) without(names ...string) Model {
	m.given = slices.DeleteFunc(slices.Clone(m.given), func(given string) bool {
		name, _, _ := strings.Cut(given, ".")
		return slices.Contains(names, name)
	})
	return m.over(Model{})
}

// onServer is a model that has only an address and a key.
func onServer(url, keyEnv string) Model {
	return Model{URL: url, KeyEnv: keyEnv, given: []string{"url", "key_env"}}
}

func (m Models) resolve() Models {
	shared := onServer(m.URL, m.KeyEnv)
	return Models{
		Fix:     m.Fix.fallingBackOn(shared).resolve(defaultEffort),
		Review:  m.Review.following(m.Fix).fallingBackOn(shared).resolve(defaultEffort),
		Triage:  m.Triage.fallingBackOn(shared).resolve(""),
		Summary: m.Summary.following(m.Triage).fallingBackOn(shared).resolve(""),
	}
}

// following gives a role that names no model of its own the leader's.
func (m Model) following(leader Model) Model {
	if m.Name == "" || m.Name == leader.Name {
		return m.fallingBackOn(leader)
	}
	return m
}

// fallingBackOn is over for another role's model, whose prices come whole or not at all.
func (m Model) fallingBackOn(other Model) Model {
	if m.has("prices") {
		other = other.without("prices")
	}
	return m.over(other)
}

// resolve settles the keys that nobody wrote.
func (m Model) resolve(usualEffort string) Model {
	if !m.has("dialect") {
		m.Dialect = job.DialectPlain
		// The name tells xAI behind a proxy too. OpenRouter's names start with x-ai/.
		if strings.HasPrefix(m.Name, "grok") || strings.HasPrefix(m.URL+"/", "https://api.x.ai/") {
			m.Dialect = job.DialectXAI
		}
	}
	// Other servers refuse an effort for a model that does not reason.
	if !m.has("effort") && !m.Dialect.Plain() {
		m.Effort = usualEffort
	}
	if m.Prices != nil && !m.has("prices.cached_input") {
		prices := *m.Prices
		prices.CachedInput = prices.Input
		m.Prices = &prices
	}
	m.given = nil
	return m
}

// keyVariable names a model's key. It is empty for a server that takes none.
func keyVariable(text string) (string, *fault) {
	if text == "none" {
		return "", nil
	}
	return variable(text)
}
