package config

import (
	"fmt"
	"reflect"
	"strings"
)

// kind is a sort of value: how it is read and checked, and how the schema describes it.
type kind struct {
	gives reflect.Type
	read  func(at place) (reflect.Value, error)
	shape shape
}

// kinds has what a key's "as" tag can name. Paths and schedules depend on c's folder and zone.
func (c *Config) kinds() map[string]kind {
	return map[string]kind{
		"":              single(anyText, anyValue()),
		"filled":        single(filled, anyValue()),
		"toggle":        single(toggle, anyValue()),
		"count":         single(count, numberFrom(0)),
		"positive":      single(positive, numberFrom(1)),
		"duration":      single(duration, textMatching(`^[0-9.].*[smhd]$`)),
		"price":         single(price, anyValue()),
		"dollars":       single(dollars, anyValue()),
		"timezone":      single(timezone, anyValue()),
		"cron":          single(c.cron, anyValue()),
		"schedule":      single(c.schedule, anyValue()),
		"timeOfDay":     single(c.timeOfDay, anyValue()),
		"path":          single(c.path, anyValue()),
		"optionalPath":  single(c.optionalPath, anyValue()),
		"innerPath":     single(innerPath, anyValue()),
		"glob":          single(glob, anyValue()),
		"address":       single(address, textMatching(`^https?://`)),
		"listenAddress": single(listenAddress, anyValue()),
		"hostName":      single(hostName, anyValue()),
		"variable":      single(variable, textMatching(variableName.String())),
		"keyVariable":   single(keyVariable, anyValue()),
		"folderName":    single(folderName, wordMatching(plainName.String())),
		"slug":          single(slug, wordMatching(slugShape.String())),
		"snowflake":     single(snowflake, wordMatching(snowflakeShape.String())),
		"signature":     single(signature, anyValue()),
		"username":      single(username, anyValue()),
		"label":         single(label, anyValue()),
		"stagingBranch": single(stagingBranch, anyValue()),
		"commitStyle":   single(commitStyle, anyValue()),
		"branchPrefix":  single(branchPrefix, anyValue()),
		"keyFile":       single(c.keyFile, anyValue()),
		"trailers":      kindOf(trailers, shape{}),
		"agent":         single(agent, anyValue()),
		"pathMap":       mapping(pathMap),
		"env":           mapping(env),
		"signals":       mapping(signals),
		"setupFiles":    mapping(c.setupFiles),
		"setupEnv":      kindOf(setupEnv, shape{}),
	}
}

// readsWhole reports whether a value of this kind fills a field, and is not one item or key of it.
func (k kind) readsWhole(field reflect.Type) bool { return k.gives.ConvertibleTo(field) }

func kindOf[T any](read func(at place) (T, error), shape shape) kind {
	return kind{gives: reflect.TypeFor[T](), shape: shape, read: func(at place) (reflect.Value, error) {
		value, err := read(at)
		return reflect.ValueOf(value), err
	}}
}

// single is a kind of value that is written as one piece of text.
func single[T any](parse func(text string) (T, *fault), shape shape) kind {
	return kindOf(func(at place) (T, error) { return readSingle(at, parse) }, shape)
}

func readSingle[T any](at place, parse func(text string) (T, *fault)) (T, error) {
	text, err := at.text()
	if err != nil {
		return *new(T), err
	}
	value, fault := parse(strings.TrimSpace(text))
	if fault != nil {
		return value, at.fail(fault.cause, fault.remedy)
	}
	return value, nil
}

// pair is an entry of a mapping whose keys the user chooses.
type pair struct {
	at    place
	value string
}

// mapping is a kind of value that is made of pairs, in the order written.
func mapping[T any](build func(pairs []pair) (T, error)) kind {
	return kindOf(func(at place) (T, error) {
		entries, err := at.entries()
		if err != nil || len(entries) == 0 {
			return *new(T), err
		}
		pairs := make([]pair, len(entries))
		for i, entry := range entries {
			value, err := entry.text()
			if err != nil {
				return *new(T), err
			}
			pairs[i] = pair{entry, value}
		}
		return build(pairs)
	}, shape{Type: []string{"object", "null"}, ByPattern: map[string]shape{"": anyValue()}})
}

// kindFor returns the kind that a key's tags give it.
func (c *Config) kindFor(k key) kind {
	if len(k.choices) == 0 {
		found, known := c.kinds()[k.kind]
		if !known {
			panic(fmt.Sprintf("the key %s has the unknown kind %q", k.name, k.kind))
		}
		return found
	}
	if k.field.Type.Kind() == reflect.Bool {
		return single(func(text string) (bool, *fault) {
			chosen, fault := oneOf(k.choices, text)
			return chosen == k.choices[1], fault
		}, shape{Enum: k.choices})
	}
	return single(func(text string) (string, *fault) { return oneOf(k.choices, text) }, shape{Enum: k.choices})
}
