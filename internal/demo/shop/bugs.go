package shop

import (
	_ "embed"
	"encoding/json"

	"autofixd/internal/job"
)

// Bug is one of the shop's failures.
type Bug struct {
	Name string
	// Event is what sentry-go sent when the shop failed.
	Event json.RawMessage
	// Symptom is in the title of this bug's event, and of no other.
	Symptom string
	Level   job.Level
	// Events, Users and Rising make up a day of traffic.
	Events, Users int
	Rising        bool
	// Description is the bug as a person would tell it, and Label names that.
	Label, Description string

	IssueTitle, IssueBody string
	// NotFixableReason is set when no change to the code would help. The fields below are then empty.
	NotFixableReason string

	// Test fails with Symptom until Edit is made.
	Test File
	Edit Edit
	// Title, RootCause and Change describe the edit.
	Title, RootCause, Change string
}

// File is a file to add to the shop.
type File struct{ Path, Content string }

// Edit replaces the one occurrence of Old in a file.
type Edit struct{ Path, Old, New string }

var (
	//go:embed events/pickup.json
	pickupEvent string
	//go:embed events/instalments.json
	instalmentsEvent string
	//go:embed events/gateway.json
	gatewayEvent string
)

// Bugs returns the failures, worst first: a panic with a clean fix, a bug whose
// fix contradicts an old test, and an outage.
func Bugs() []Bug { return []Bug{pickup(), instalments(), gateway()} }

func pickup() Bug {
	return Bug{
		Name: "pickup", Event: json.RawMessage(pickupEvent),
		Symptom: "invalid memory address or nil pointer dereference",
		Level:   job.LevelFatal, Events: 214, Users: 61, Rising: true,
		Label:       "Pickup orders crash",
		Description: "Ordering for pickup crashes the shop. The same basket goes through when it is shipped.",
		IssueTitle:  "Orders for pickup panic in POST /api/orders",
		IssueBody: "POST /api/orders panics with a nil pointer while it prices an order for pickup. " +
			"The request has no address, which validation allows, and the customer cannot order.",
		Test: File{"order/pickup_test.go", `package order

import "testing"

func TestPickupIsTaxedAtTheShop(t *testing.T) {
	want := Price{Goods: 2400, VAT: 456, Total: 2856}
	for _, address := range []*Address{nil, {Country: "FR"}} {
		order := Order{Items: []Item{{SKU: "sencha", Quantity: 2}}, Pickup: true, Address: address}
		if got := order.Price(); got != want {
			t.Errorf("with address %v: got %+v, want %+v", address, got, want)
		}
	}
}
`},
		Edit: Edit{"order/price.go",
			"\treturn o.Address.Country\n",
			"\tif o.Pickup {\n\t\treturn shopCountry\n\t}\n\treturn o.Address.Country\n"},
		Title:     "Tax orders for pickup in the shop's country",
		RootCause: "Pricing reads the VAT country from the shipping address, and an order for pickup has none.",
		Change:    "An order for pickup now takes the shop's own country, where the customer receives the goods.",
	}
}

func instalments() Bug {
	return Bug{
		Name: "instalments", Event: json.RawMessage(instalmentsEvent),
		Symptom: "instalments add up to 10704 cents, not 10710",
		Level:   job.LevelError, Events: 38, Users: 22,
		Label:       "Instalments lose cents",
		Description: "Paying in twelve instalments fails for some totals. The amounts come out a few cents short.",
		IssueTitle:  "Instalment plans fail when the total does not divide evenly",
		IssueBody: "POST /api/instalments answers 500 because the instalments add up to a few cents less than " +
			"the order. " +
			"These customers are offered no plan.",
		Test: File{"payment/remainder_test.go", `package payment

import (
	"slices"
	"testing"
)

func TestPlanKeepsTheOddCents(t *testing.T) {
	got, err := Plan(10710, 12)
	if err != nil {
		t.Fatal(err)
	}
	want := []int{893, 893, 893, 893, 893, 893, 892, 892, 892, 892, 892, 892}
	if !slices.Equal(got, want) {
		t.Errorf("Plan(10710, 12) = %v, want %v", got, want)
	}
}
`},
		Edit: Edit{"payment/instalments.go",
			"\t\tamounts[i] = total / parts\n",
			"\t\tamounts[i] = total / parts\n\t\tif i < total%parts {\n\t\t\tamounts[i]++\n\t\t}\n"},
		Title: "Spread the odd cents over the first instalments",
		RootCause: "The total is divided in whole cents and the remainder is dropped, " +
			"so the plan fails its own balance check.",
		Change: "The first instalments each take one of the odd cents. " +
			"TestInstalmentsAreEqual demands equal amounts, which cannot add up to such a total, " +
			"so a person must choose between the two.",
	}
}

func gateway() Bug {
	return Bug{
		Name: "gateway", Event: json.RawMessage(gatewayEvent), Symptom: "connection refused",
		Level: job.LevelError, Events: 17, Users: 9,
		Label:       "Payments fail",
		Description: "Nobody can pay since this morning. The shop says that it cannot reach the payment gateway.",
		IssueTitle:  "The payment gateway refuses connections",
		IssueBody: "POST /api/payments cannot connect to the payment gateway, so these customers could not pay. " +
			"Check that the gateway runs and listens on the address that the shop is given.",
		NotFixableReason: "Nothing listens on the payment gateway's port. The shop handles that correctly; " +
			"the gateway must be started.",
	}
}
