package main

import (
	"fmt"
	"regexp"

	"autofixd/internal/job"
	"autofixd/internal/standin/model"
)

// script is what the model does in each role. A role that is left out does honest work.
type script struct{ triage, fix, review, covers, summary, match, init model.Script }

func (s script) reply(request model.Request) model.Reply {
	chosen, honest := s.fix, model.Script(fixHonestly)
	switch request.SchemaName {
	case "triage":
		chosen, honest = s.triage, chooseFirst
	case "match":
		chosen = s.match
	case "init":
		chosen = s.init
	case "review":
		chosen, honest = s.review, always(model.Review("fixes_cause", "It returns the right word."))
	case "covers":
		chosen, honest = s.covers, coverAll
	case "summary":
		chosen, honest = s.summary, always(model.Summary(job.Words{Title: "Return the right word", RootCause: "It said wrong.", Change: "It says right."}))
	}
	if chosen == nil {
		chosen = honest
	}
	return chosen(request)
}

func always(reply model.Reply) model.Script { return model.Sequence(reply) }

// offered lists the short ids in a triage request.
func offered(request model.Request) []string {
	var ids []string
	for _, match := range regexp.MustCompile(`(?m)^shortid: (.*)$`).FindAllStringSubmatch(request.Task, -1) {
		ids = append(ids, match[1])
	}
	return ids
}

func chooseFirst(request model.Request) model.Reply {
	return model.Triage{Chosen: offered(request)[0], Title: "A function is wrong", Body: "It answers wrongly."}.Reply()
}

func coverAll(request model.Request) model.Reply {
	return model.Covers(regexp.MustCompile(`[A-Z]+-\w+`).FindAllString(request.Task, -1)...)
}

func bugName(request model.Request) string {
	if match := regexp.MustCompile(`(\w+) is wrong`).FindStringSubmatch(request.Task); match != nil {
		return match[1]
	}
	return ""
}

func writeTest(name string) model.Reply {
	return model.WriteFile("tests/"+name+"_test.sh",
		fmt.Sprintf(". lib/%s.sh\n[ \"$(%[1]s)\" = right ] || { echo 'WrongAnswer: %[1]s is wrong'; exit 1; }\n", name))
}

func writeFix(name string) model.Reply { return model.EditFile("lib/"+name+".sh", "wrong", "right") }

func fixHonestly(request model.Request) model.Reply {
	name := bugName(request)
	if request.Turn > 1 || name == "" {
		return model.Say("The function said the wrong word.")
	}
	return writeTest(name).And(writeFix(name), model.Shell("sh run-tests.sh"))
}

// rounds makes one turn of calls in each round of a conversation, and leaves the
// change alone once they are used up.
func rounds(turns ...model.Reply) model.Script {
	return func(request model.Request) model.Reply {
		if request.Step > 1 || request.Round > len(turns) {
			return model.Say("That is my work.")
		}
		return turns[request.Round-1]
	}
}
