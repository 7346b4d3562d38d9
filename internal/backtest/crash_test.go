package backtest

import (
	"strings"
	"testing"

	"autofixd/internal/localfix/checkout"
	"autofixd/internal/source/frames"
	"autofixd/internal/source/frames/framestest"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/verify"
)

func TestOnlyWhatProductionWouldTellIsGiven(t *testing.T) {
	repo := framestest.EmptyFiles("shop/cart.py shop/views.py tests/test_cart.py src/cart.js src/cart.test.js " +
		"cart/cart.go cart/cart_test.go src/main/java/com/acme/Cart.java src/test/java/com/acme/CartTest.java")
	const report = "Fix the total"
	for output, want := range map[string]string{
		`Traceback (most recent call last):
  File "tests/test_cart.py", line 9, in test_secret
    self.assertEqual(view(), "the answer")
  File "shop/views.py", line 3, in view
  File "shop/cart.py", line 7, in total
  File "/usr/lib/python3.11/json/__init__.py", line 1, in loads
KeyError: 'sku'`: "KeyError: 'sku'\n  at total (shop/cart.py:7)\n  at view (shop/views.py:3)",

		`>       assert total() == "the answer"
tests/test_cart.py:9:
E       TypeError: bad operand
shop/cart.py:7: TypeError`: "TypeError: bad operand\n  at ? (shop/cart.py:7)",

		`TypeError: Cannot read properties of null
    at total (src/cart.js:7:3)
    at Object.secret (src/cart.test.js:9:1)
    at run (node_modules/jest/run.js:1:1)`: "TypeError: Cannot read properties of null\n  at total (src/cart.js:7)",

		"--- FAIL: TestSecret\npanic: runtime error: index out of range [recovered]\n" +
			"shop/cart.Total()\n\tcart/cart.go:7 +0x1d\nshop/cart.TestSecret()\n\tcart/cart_test.go:9 +0x1": "" +
			"panic: runtime error: index out of range\n  at ? (cart/cart.go:7)",

		"java.lang.NullPointerException: no coupon\n\tat com.acme.Cart.total(Cart.java:7)\n" +
			"\tat com.acme.CartTest.secret(CartTest.java:9)": "java.lang.NullPointerException: no coupon\n" +
			"  at com.acme.Cart.total (src/main/java/com/acme/Cart.java:7)",

		"AssertionError: expected 'the answer'\n    at total (src/cart.js:7:3)":                      report,
		"Error: expect(received).toBe(expected)\nExpected: 'the answer'\n    at f (src/cart.js:7:3)": report,
		"TypeError: cart.secret is not a function\n    at Object.x (src/cart.test.js:9:1)":           report,
		"ImportError: cannot import name 'secret' from 'shop.cart' (shop/cart.py)":                   report,
		"    cart_test.go:9: got 1, want the answer":                                                 report,
	} {
		bug := bugOf(report, []string{output}, frames.NewMapper(repo, frames.Mapping{}), verify.Settings{}.IsTestFile)
		expect.Equal(t, strings.SplitN(output, "\n", 2)[0], bug.Text(), want)
	}
}

func TestWhichSubjectsFixABug(t *testing.T) {
	for subject, want := range map[string]bool{
		"fix(cart): keep the coupon": true, "Fixed a crash on empty carts": true, "Prevent a panic in Total": true,
		"Add a prefix to names": false, "Fix typo": false, "feat: avoid asking twice": false, "Fix the tests": false,
		`Revert "Fix the total"`: false,
	} {
		expect.Equal(t, subject, fixesBug.MatchString(subject) && !otherWork.MatchString(subject), want)
	}
}

func TestACommitNeedsCodeAndTheProjectsTests(t *testing.T) {
	b := Backtest{IsTestFile: verify.Settings{}.IsTestFile, Mapping: frames.Mapping{Dir: "api"}}
	for paths, want := range map[string]string{
		"api/a.go api/a_test.go": "", "lib/a.go api/a_test.go": "",
		"api/a.go web/a.test.js": "it changes no test of the project", "api/a_test.go CHANGELOG.md": "it changes no code",
	} {
		expect.Equal(t, paths, b.unfit(checkout.Commit{Parent: "p", Paths: strings.Fields(paths)}), want)
	}
}

func TestAMergeIsACaseOnlyIfNoCommitOfItsBranchIs(t *testing.T) {
	both := []string{"a.go", "a_test.go"}
	var kept []string
	for _, commit := range withoutRepeats([]checkout.Commit{
		{Hash: "whole", IsMerge: true, Paths: both}, {Hash: "its fix", Paths: both},
		{Hash: "in parts", IsMerge: true, Paths: both}, {Hash: "other", Paths: []string{"b.go", "b_test.go"}},
	}) {
		kept = append(kept, commit.Hash)
	}
	expect.Equal(t, "the cases", kept, []string{"its fix", "in parts", "other"})
}
