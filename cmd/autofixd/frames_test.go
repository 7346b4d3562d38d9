package main

import (
	"encoding/json"
	"fmt"
	"testing"

	"autofixd/internal/standin/sentry"
	"autofixd/internal/testenv/expect"
)

// withBuiltBug has a TypeScript file, a build that bundles it, and an error with the given frames.
func withBuiltBug(t *testing.T, frames string) *world {
	w := newWorld(t)
	w.commit("main", map[string]string{
		".gitignore":         "dist/\n",
		"src/orders/pay.ts":  "// Pays.\nexport function totalPrice(line: Line) {\n  return line.price!.cents;\n}\n",
		"tools/load_test.py": "import load\n", "tools/load.py": "def run(): pass\n",
		"build.sh": `mkdir -p dist; printf '%1498s.cents\n' p > dist/main.js
echo '{"version":3,"sources":["../src/orders/pay.ts"],"mappings":"AAEA"}' > dist/main.js.map`,
	})
	w.addBug("total", sentry.Issue{Event: json.RawMessage(fmt.Sprintf(`{"event_id":"%032x","level":"error","exception":{"values":[
		{"type":"WrongAnswer","value":"total is wrong (reading 'cents')","stacktrace":{"frames":[%s]}}]}}`, 1, frames))})
	return w
}

const minifiedFrame = `{"filename":"/app/dist/main.js","function":"t.totalPrice","lineno":1,"colno":1500}`

func TestAGuessedPlaceIsCalledOneUnlessTheBuildHasASourceMap(t *testing.T) {
	t.Parallel()
	for _, test := range []struct{ build, prompt string }{
		{"", "src/orders/pay.ts:2 in totalPrice (a guess), as it is now (the event names built code"},
		{"build: sh build.sh", "src/orders/pay.ts:3 in totalPrice, as it is now:"},
	} {
		w := withBuiltBug(t, minifiedFrame)
		w.configure("", test.build)

		wantOutcomes(t, w.run(), "SHOP-1 ready")

		expect.Text(t, w.requests("")[0].Task, test.prompt, "   3|   return line.price!.cents;")
		expect.NoText(t, w.requests("")[0].Task, "<outline>")
		if description := w.gitlab.MergeRequests(shopPath)[0].Description; test.build == "" {
			expect.Text(t, description, "arose at `src/orders/pay.ts:2` is a guess.")
			expect.NoText(t, w.requests("")[0].Task, "commits.txt")
		} else {
			expect.NoText(t, description, "is a guess")
			expect.Text(t, w.requests("")[0].Task, "commits.txt")
		}
	}
}

func TestWhenNothingMapsTheFixerGetsAnOutline(t *testing.T) {
	t.Parallel()
	w := withBuiltBug(t, `{"filename":"/app/node_modules/till/index.js","function":"totalPrice","lineno":9}`)

	wantOutcomes(t, w.run(), "SHOP-1 ready")

	expect.Text(t, w.requests("")[0].Task, "No frame maps", "<names>\ntotalPrice: src/orders/pay.ts:2 (defined)\n</names>",
		"<outline>\nAGENTS.md\n", "\nsrc/orders/pay.ts\n")
}

func TestAFileInTheStackIsNotOfferedAsATest(t *testing.T) {
	t.Parallel()
	w := withBuiltBug(t, `{"filename":"/app/tools/load.py","lineno":1},{"filename":"/app/tools/load_test.py","lineno":1}`)

	w.run()

	expect.Text(t, w.requests("")[0].Task, "tools/load_test.py:1, as it is now")
	expect.NoText(t, w.requests("")[0].Task, "The nearest test file")
}

func TestDoctorSaysWhenEventsComeMinified(t *testing.T) {
	t.Parallel()
	expect.Text(t, findings(withBuiltBug(t, minifiedFrame).exec("doctor").wantCode(exitOK)),
		"warning frames the latest event of SHOP-1 comes minified", "/app/dist/main.js:1:1500 → Upload source maps")
}
