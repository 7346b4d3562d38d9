package wiring

import (
	"cmp"

	"autofixd/internal/fixer/acp"
)

// AgentState says whether an outside agent could work now.
type AgentState struct {
	Project   string `json:"project"`
	Agent     string `json:"agent"`
	Installed bool   `json:"installed"`
	Program   string `json:"program"`
	SignedIn  bool   `json:"signed_in"`
	// SignedInWith names a key's variable or a login's file.
	SignedInWith string `json:"signed_in_with"`
	// Problem is the text of Err: the first thing to put right, with its remedy.
	Problem string `json:"problem"`
	Err     error  `json:"-"`
}

// AgentStates has one entry for each project with an outside agent. It starts
// no program and calls no server.
func (w Wiring) AgentStates() []AgentState {
	states := []AgentState{}
	for _, project := range w.Config.Projects {
		if agent := w.Agent(project); agent != nil {
			state := CheckAgent(agent)
			state.Project, state.Agent = project.Name, project.Agent.Name
			states = append(states, state)
		}
	}
	return states
}

// CheckAgent says whether an agent could work now.
func CheckAgent(agent *acp.Agent) AgentState {
	program, missing := agent.Program()
	signIn, signedOut := agent.SignIn()
	state := AgentState{
		Installed: missing == nil, Program: program, SignedIn: signedOut == nil, SignedInWith: signIn.With,
		Err: cmp.Or(missing, agent.CheckSettings(), signedOut),
	}
	if state.Err != nil {
		state.Problem = state.Err.Error()
	}
	return state
}

func (s AgentState) String() string {
	installed, signedIn := "not installed", "not signed in"
	if s.Installed {
		installed = "installed at " + s.Program
	}
	if s.SignedIn {
		signedIn = "signed in with " + s.SignedInWith
	}
	text := s.Project + ": the agent " + s.Agent + " is " + installed + ", and " + signedIn + "."
	if s.Problem != "" {
		text += "\n  " + s.Problem
	}
	return text
}
