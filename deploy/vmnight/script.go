package main

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"autofixd/internal/job"
	"autofixd/internal/standin/model"
)

const event = `{"event_id":"00000000000000000000000000000001","platform":"python","level":"error",
	"exception":{"values":[{"type":"KeyError","value":"'coupon'","stacktrace":{"frames":[
	{"filename":"shop.py","abs_path":"/srv/shop.py","function":"total","lineno":2,"in_app":true}]}}]}}`

const newTest = `import unittest

import linux
import shop


class NoCoupon(unittest.TestCase):
    def test_costs_its_price(self):
        linux.use()
        self.assertEqual(shop.total({"price": 5}), 5)
`

// trial is a command of the fixer's, and what it must print.
type trial struct{ command, want string }

func trials() []trial {
	return []trial{
		{"python3 -m unittest", "Ran 2 tests"},
		// The project's tests fail in a box that can see this.
		{"touch /tmp/shop/from-the-fixer && echo left", "left"},
		{"cat " + strangersFile, "Permission denied"},
		{fmt.Sprintf(`python3 -c 'import linux; linux.ask("%s")'`, hostSocket), "Permission denied"},
	}
}

// checkTrials returns what is wrong with the outputs of the trials.
func checkTrials(outputs []model.Output) (wrong []string) {
	for i, trial := range trials() {
		if i >= len(outputs) || !strings.Contains(outputs[i].Text(), trial.want) {
			wrong = append(wrong, fmt.Sprintf("%s did not print %q: %+v", trial.command, trial.want, outputs))
		}
	}
	return wrong
}

var offeredID = regexp.MustCompile(`(?m)^shortid: (.*)$`)

// reply is the scripted model.
func (n *night) reply(request model.Request) model.Reply {
	offered := offeredID.FindStringSubmatch(request.Task)
	switch {
	case request.SchemaName == "triage" && offered != nil:
		return model.Triage{Chosen: offered[1], Title: "An order without a coupon crashes", Body: "A KeyError."}.Reply()
	case request.SchemaName == "review":
		return model.Review("fixes_cause", "A coupon is optional.")
	case request.SchemaName == "summary":
		return model.Summary(job.Words{Title: "Allow no coupon", RootCause: "It was required.", Change: "It is not."})
	case !slices.Contains(request.Tools, "shell"):
		return model.HTTPError(http.StatusBadRequest, `{"error":"the script has no answer to this"}`)
	}
	switch request.Turn {
	case 1:
		n.intrude()
		return model.WriteFile("test_no_coupon.py", newTest).
			And(model.EditFile("shop.py", `order["coupon"]`, `order.get("coupon", 0)`))
	case 2:
		var commands []string
		for _, trial := range trials() {
			commands = append(commands, trial.command)
		}
		return model.Shell(commands...)
	case 3:
		n.fail(checkTrials(request.Outputs)...)
	}
	return model.Say("An order may have no coupon.")
}
