package main

import (
	"cmp"

	"autofixd/internal/fixer/acp"
)

// agentState says whether an outside agent could work now.
type agentState struct {
	Project   string `json:"project"`
	Agent     string `json:"agent"`
	Installed bool   `json:"installed"`
	Program   string `json:"program"`
	SignedIn  bool   `json:"signed_in"`
	// SignedInWith names a key's variable or a login's file.
	SignedInWith string `json:"signed_in_with"`
	// Problem is the text of err: the first thing to put right, with its remedy.
	Problem string `json:"problem"`
	err     error
}

// agentStates has one entry for each project with an outside agent. It starts
// no program and calls no server.
func (a *app) agentStates() []agentState {
	states := []agentState{}
	for _, project := range a.config.Projects {
		if agent := a.newAgent(project); agent != nil {
			state := checkAgent(agent)
			state.Project, state.Agent = project.Name, project.Agent.Name
			states = append(states, state)
		}
	}
	return states
}

func checkAgent(agent *acp.Agent) agentState {
	program, missing := agent.Program()
	signIn, signedOut := agent.SignIn()
	state := agentState{
		Installed: missing == nil, Program: program, SignedIn: signedOut == nil, SignedInWith: signIn.With,
		err: cmp.Or(missing, agent.CheckModel(), signedOut),
	}
	if state.err != nil {
		state.Problem = state.err.Error()
	}
	return state
}

func (s agentState) String() string {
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
