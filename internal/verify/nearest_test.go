package verify

import (
	"maps"
	"slices"
	"testing"

	"autofixd/internal/job"
	"autofixd/internal/verify/runner"
)

func TestImports(t *testing.T) {
	for _, row := range []struct {
		source, file string
		want         bool
	}{
		{"import {\n total,\n} from '../cart.js'", "src/cart.ts", true},
		{"import { total } from '@/lib/cart'", "src/lib/cart/index.ts", true},
		{"import { total } from '@/admin/cart'", "src/lib/cart.ts", false},
		{"from shop.api.models import Order", "shop/api/models.py", true},
		{"from shop.api import models", "shop/api/models.py", true},
		{"from django.db import models", "shop/api/models.py", false},
		{"import com.acme.shop.Cart;", "src/main/java/com/acme/shop/Cart.java", true},
		{"const cart = {}", "cart.js", false},
	} {
		if got := imports(row.source, row.file); got != row.want {
			t.Errorf("%q imports %s: %t", row.source, row.file, got)
		}
	}
}

func TestFailedLike(t *testing.T) {
	for name, row := range map[string]struct {
		base, now string
		want      bool
	}{
		"a line has moved": {"cart_test.go:12: no mail server", "cart_test.go:14: no mail server", true},
		"it took longer":   {"timed out after 1.2s", "timed out after 1.35s", true},
		"Python quotes a changed line": {
			"  File \"a.py\", line 3, in f\n    return x\nOSError: no", "  File \"a.py\", line 4, in f\n    return x or 0\nOSError: no", true,
		},
		"another value":      {"got 90, want 80", "got 100, want 80", false},
		"one more complaint": {"no mail server", "no mail server\nwrong total", false},
	} {
		failure := func(output string) runner.Test {
			return runner.Test{Key: runner.Key{Unit: "cart", Name: "total"}, Status: job.StatusFailed, Output: output}
		}
		base := baseline{Suite: runner.Results{Tests: []runner.Test{failure(row.base)}}}
		if got := base.failedLike(failure(row.now)); got != row.want {
			t.Errorf("%s: alike is %t", name, got)
		}
	}
}

type sources map[string]string

func (s sources) Files() []string                      { return slices.Sorted(maps.Keys(s)) }
func (s sources) ReadFile(path string) ([]byte, error) { return []byte(s[path]), nil }

func TestTheNearestTestIsNamedAfterTheFileOrElseImportsIt(t *testing.T) {
	v := Verifier{source: sources{
		"shop/front/tests/test_add.py":     "from shop.front.views import add",
		"shop/front/tests/test_views.py":   "",
		"shop/front/tests/test_webhook.py": "from shop.front.validators import Webhook",
	}}
	for file, want := range map[string]string{"views": "views", "validators": "webhook", "forms": "add"} {
		if got := v.NearestTest("shop/front/" + file + ".py"); got != "shop/front/tests/test_"+want+".py" {
			t.Errorf("nearest to %s: %s", file, got)
		}
	}
}
