package model

import "autofixd/internal/job"

// Scripted is a model that costs nothing, and whose name tells a reader of its
// work that no real model was behind it.
const Scripted = "scripted-model"

// Triage is an answer to the triage question.
type Triage struct {
	// Chosen is a short id, or empty for none.
	Chosen string
	// NotFixable is the reason why code cannot fix the error, or empty if it can.
	NotFixable          string
	Title, Body, Remark string
	SameCause           []string
}

// Reply gives the answer in the shape of the triage schema.
func (t Triage) Reply() Reply {
	type chosen struct {
		ShortID   string `json:"shortid"`
		Title     string `json:"title"`
		Level     string `json:"level"`
		Permalink string `json:"permalink"`
	}
	answer := struct {
		Summary    string   `json:"summary_text"`
		Chosen     *chosen  `json:"chosen"`
		Fixable    bool     `json:"code_fixable"`
		NotFixable string   `json:"not_fixable_reason"`
		Title      string   `json:"issue_title"`
		Body       string   `json:"issue_body"`
		SameCause  []string `json:"same_cause"`
	}{t.Remark, nil, t.NotFixable == "", t.NotFixable, t.Title, t.Body, append([]string{}, t.SameCause...)}
	if t.Chosen != "" {
		answer.Chosen = &chosen{ShortID: t.Chosen, Title: t.Title}
	}
	return Answer(answer)
}

// Review is an answer to the review question.
func Review(verdict, reason string) Reply {
	return Answer(struct {
		Verdict string `json:"verdict"`
		Reason  string `json:"reason"`
	}{verdict, reason})
}

// Covers is an answer to the question of which grouped errors a change fixes too.
func Covers(shortIDs ...string) Reply {
	return Answer(struct {
		Reason  string   `json:"reason"`
		Covered []string `json:"covered"`
	}{"They pass through the changed line.", append([]string{}, shortIDs...)})
}

// Summary is an answer to the question for a merge request's words, with nothing to do before a deploy.
func Summary(words job.Words) Reply {
	words.BeforeDeploy = new(words.ToDo())
	return Answer(words)
}
