package summarize

import (
	"fmt"
	"slices"

	"autofixd/internal/job"
	"autofixd/internal/text/phrase"
)

// Ruling is all that a person is told of a verdict. The merge request, the terminal and
// the page each show every part of it, so none can say less than another.
type Ruling struct {
	Headline
	// Unchecked means that a patch, if there is one, has not passed the guards.
	Unchecked bool   `json:"unchecked"`
	Verdict   []Part `json:"verdict"`
	Evidence  []Part `json:"evidence"`
}

// Part is some words of autofixd's own, in which ** marks what is stressed, and what they lead to.
// All but Words is a project's or a model's text.
type Part struct {
	Words   string       `json:"words,omitzero"`
	Names   []string     `json:"names,omitzero"`
	Reasons []job.Reason `json:"reasons,omitzero"`
	Rows    []Row        `json:"rows,omitzero"`
	// Lines are to be read, Command to be run, and Output to be unfolded.
	Lines   string `json:"lines,omitzero"`
	Command string `json:"command,omitzero"`
	Output  string `json:"output,omitzero"`
}

// RulingOn describes a case's verdict.
func RulingOn(c *job.Case) Ruling {
	evidence := c.Verdict.Evidence
	var verdict parts
	verdict.addIf(evidence.Expectations != "",
		Part{Words: "Is the old expectation (-) or the new one (+) right?", Lines: evidence.Expectations})
	verdict.say(onBase(evidence))
	verdict.addIf(len(c.Verdict.Reasons) > 0, Part{Reasons: c.Verdict.Reasons})
	verdict.say(evidence.Refusal)
	return Ruling{headlineOf(c), !c.Verdict.Publishes(), verdict, evidenceOf(c)}
}

func evidenceOf(c *job.Case) (all parts) {
	evidence := c.Verdict.Evidence
	if len(evidence.Checks) == 0 {
		return nil
	}
	from := ""
	if c.ID != "" { // a fix by hand starts from a commit that only its copy has
		from = fmt.Sprintf(", starting from commit `%.12s`", evidence.Base)
	}
	all.say("autofixd ran these itself on clean copies" + from + ". No model wrote this section.")
	all = append(all, Part{Rows: rowsOf(c.Verdict)})
	all.addIf(len(evidence.NewTests) > 0 && evidence.SuiteBefore != nil,
		Part{Words: "The suite's first count is of the base, without the new tests."})
	all.addIf(evidence.ShowsError, Part{Words: "Without the fix, the new test **reproduces the production error**."})
	all.say(weakerEvidence(evidence))
	all.addIf(len(evidence.AlreadyRed) > 0,
		Part{Words: "Already failing on the base, and not counted", Names: evidence.AlreadyRed})
	all.addIf(len(evidence.Flaky) > 0, Part{Words: "Flaky, and not counted", Names: evidence.Flaky})
	all.addIf(evidence.Reproduce != "", Part{Words: howToReproduce(c), Command: evidence.Reproduce})
	all.addIf(evidence.Failure != "", Part{Words: "The failure without the fix", Output: evidence.Failure})
	return all
}

func howToReproduce(c *job.Case) string {
	where := "run this at the top of a checkout of the branch, where you can run its tests"
	effect := "runs the test, and puts the fix back"
	if c.ID == "" {
		where = "apply the patch and run this"
	}
	if c.Verdict.Evidence.FailingCommand == "" {
		effect = "and does not put it back"
	}
	return "To see the failure yourself, " + where + ". It takes the fix out, " + effect + "."
}

type parts []Part

func (p *parts) say(words string) { p.addIf(words != "", Part{Words: words}) }

func (p *parts) addIf(holds bool, part Part) {
	if holds {
		*p = append(*p, part)
	}
}

// onBase says how many tests could not vouch for a change. It is empty where tests were not counted.
func onBase(evidence job.Evidence) string {
	switch suite := evidence.SuiteBefore; {
	case suite == nil:
		return ""
	case suite.Failed+suite.Skipped == 0:
		return "No test was red or skipped on the base."
	default:
		return fmt.Sprintf("The base has %s and %s.", phrase.Count(suite.Failed, "red test"),
			phrase.Count(suite.Skipped, "skipped test"))
	}
}

// weakerEvidence is empty unless the tests ran and gave only an exit code.
func weakerEvidence(evidence job.Evidence) string {
	tested := slices.ContainsFunc(evidence.Checks, func(check job.Check) bool {
		return check.Name == "test" && check.After != job.StatusNotRun
	})
	if !tested || len(evidence.Runners) > 0 {
		return ""
	}
	return "This evidence is weaker than usual: only exit codes could be read, so a skipped or removed test " +
		"would not show. Set `junit` to get results for each test."
}
