package main

import (
	"regexp"

	"autofixd/internal/job"
	"autofixd/internal/standin/model"
)

const event = `{"event_id":"00000000000000000000000000000001","platform":"node","level":"error",
	"exception":{"values":[{"type":"TypeError","value":"Cannot read properties of undefined (reading 'off')",
	"stacktrace":{"frames":[{"filename":"/srv/shop.js","function":"total","lineno":5,"in_app":true}]}}]}}`

const newTest = `const assert = require('node:assert');
const test = require('node:test');
const { total } = require('./shop');

test('an order may have no coupon', () => assert.equal(total({ price: 5 }), 5));
`

var offeredID = regexp.MustCompile(`(?m)^shortid: (.*)$`)

// reply is the scripted model.
func reply(request model.Request) model.Reply {
	offered := offeredID.FindStringSubmatch(request.Task)
	switch {
	case request.SchemaName == "triage" && offered != nil:
		return model.Triage{
			Chosen: offered[1], Title: "An order without a coupon crashes", Body: "A TypeError.",
		}.Reply()
	case request.SchemaName == "review":
		return model.Review("fixes_cause", "A coupon is optional.")
	case request.SchemaName == "summary":
		return model.Summary(job.Words{Title: "Allow no coupon", RootCause: "It was required.", Change: "It is not."})
	case request.Turn == 1:
		return model.WriteFile("coupon.test.js", newTest).
			And(model.EditFile("shop.js", "order.coupon.off", "order.coupon?.off ?? 0"))
	}
	return model.Say("An order may have no coupon.")
}
