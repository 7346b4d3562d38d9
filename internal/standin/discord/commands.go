package discord

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
)

// Types of option.
const (
	subcommandOption = 1
	stringOption     = 3
)

// command is a slash command, a subcommand or an option: they nest in one shape.
type command struct {
	Type        int       `json:"type"`
	Name        string    `json:"name"`
	Description string    `json:"description"`
	Required    bool      `json:"required,omitzero"`
	MaxLength   int       `json:"max_length,omitzero"`
	Options     []command `json:"options,omitzero"`
}

var commandName = regexp.MustCompile(`^[a-z0-9_-]{1,32}$`)

func (c command) check() error {
	faults := []error{within("description", c.Description, 1, 100)}
	if !commandName.MatchString(c.Name) || len(c.Options) > 25 {
		faults = append(faults, fmt.Errorf("%q has a bad name or too many options", c.Name))
	}
	for i, option := range c.Options {
		if option.Required && i > 0 && !c.Options[i-1].Required {
			faults = append(faults, errors.New("required options must be placed before the others"))
		}
		faults = append(faults, option.check())
	}
	return errors.Join(faults...)
}

func (s *Server) setCommands(r *http.Request) (int, any) {
	if r.PathValue("application") != applicationID || r.PathValue("guild") != s.guild {
		return refuse(http.StatusForbidden, 50001, "Missing Access")
	}
	var commands []command
	if err := json.NewDecoder(r.Body).Decode(&commands); err != nil {
		return invalid(err)
	}
	for _, c := range commands {
		if err := c.check(); err != nil {
			return invalid(err)
		}
	}
	s.commands = commands
	return http.StatusOK, commands
}

// Options are the values that a person fills in, by name.
type Options map[string]string

// compose does what Discord's app does: it sends only what was registered.
func (s *Server) compose(subcommand string, values Options) (object, error) {
	for _, top := range s.commands {
		index := slices.IndexFunc(top.Options, func(c command) bool {
			return c.Type == subcommandOption && c.Name == subcommand
		})
		if index < 0 {
			continue
		}
		filled := []object{}
		for _, option := range top.Options[index].Options {
			value, given := values[option.Name]
			if option.Required && value == "" || option.MaxLength > 0 && length(value) > option.MaxLength {
				return nil, fmt.Errorf("the option %s is missing or too long", option.Name)
			}
			if given {
				filled = append(filled, object{"type": stringOption, "name": option.Name, "value": value})
			}
		}
		if len(filled) != len(values) {
			return nil, fmt.Errorf("%s does not have all of the options %v", subcommand, values)
		}
		return object{"id": "6", "type": 1, "name": top.Name,
			"options": []object{{"type": subcommandOption, "name": subcommand, "options": filled}}}, nil
	}
	return nil, fmt.Errorf("no subcommand %s is registered", subcommand)
}
