package frames

import (
	"fmt"
	"testing"

	"autofixd/internal/source/crash"
	"autofixd/internal/source/frames/framestest"
	"autofixd/internal/testenv/expect"
)

func TestBuiltFilesMapToTheirSourceByName(t *testing.T) {
	files := framestest.EmptyFiles(`src/orders/pay.ts src/refunds/pay.ts src/cart.js dist/cart.js src/View.tsx src/job.mts
		src/only.d.ts src/dist/normal.js packages/a/src/index.ts packages/b/src/index.ts packages/b/lib/hand.js`)
	checkFrames(t, files, Mapping{}, []frameCase{
		{"/app/dist/orders/pay.js", "", "", "src/orders/pay.ts:0?"},
		{"/app/build/src/refunds/pay.js", "", "", "src/refunds/pay.ts:0?"},
		{"/app/dist/cjs/orders/pay.js", "", "", "src/orders/pay.ts:0?"},
		{"/app/orders/pay.js", "", "", "src/orders/pay.ts:0?"},
		{`C:\app\out\View.js`, "", "", "src/View.tsx:0?"},
		{"", "file:///app/dist/job.mjs", "", "src/job.mts:0?"},
		{"/app/dist/cart.js", "", "", "src/cart.js:0?"},
		{"/app/packages/b/lib/index.js", "", "", "packages/b/src/index.ts:0?"},
		{"/app/src/dist/normal.js", "", "", "src/dist/normal.js"},
		{"/app/packages/b/lib/hand.js", "", "", "packages/b/lib/hand.js"},

		{"/app/dist/pay.js", "", "", ""},
		{"/app/dist/index.js", "", "", ""},
		{"/app/dist/only.js", "", "", ""},
		{"/app/node_modules/till/dist/orders/pay.js", "", "", ""},
		{"", "https://cdn.example.com/orders/pay.js", "", ""},
	})
	checkFrames(t, files, Mapping{Dir: "packages/a"}, []frameCase{{"/app/dist/index.js", "", "", "packages/a/src/index.ts:0?"}})
	checkFrames(t, files, Mapping{PathMap: []Prefix{{"/srv", "packages/a/src"}, {"/opt", "packages/b"}, {"/app/dist", "src/orders"}}}, []frameCase{
		{"/srv/index.js", "", "", "packages/a/src/index.ts:0?"},
		{"/opt/dist/index.js", "", "", "packages/b/src/index.ts:0?"},
		{"/app/dist/pay.js", "", "", "src/orders/pay.ts:0?"},
	})
}

func TestBuiltFilesMapByTheBuildsSettings(t *testing.T) {
	for what, settings := range map[string]framestest.Files{
		"comments": {"api/tsconfig.json": "\uFEFF" + `{/* "a" */ "compilerOptions": {"rootDir": "code", // b` + "\n" + `"outDir": "./js/",},}`},
		"include":  {"api/tsconfig.build.json": `{"include": ["code/**/*"], "compilerOptions": {"outDir": "js"}}`},
		"extends": {
			"api/tsconfig.json": `{"extends": ["../old", "../base.json"], "compilerOptions": {"rootDir": "code"}}`,
			"old.json":          `{"compilerOptions": {"outDir": "old"}}`,
			"base.json":         `{"extends": "./api/tsconfig.json", "compilerOptions": {"outDir": "api/js", "rootDir": "."}}`,
		},
		"a package": {
			"api/tsconfig.json":   `{"extends": "@shop/config/node.json"}`,
			"config/package.json": `{"name": "@shop/config"}`,
			"config/node.json":    `{"compilerOptions": {"outDir": "${configDir}/js", "rootDir": "${configDir}/code"}}`,
		},
		"a script": {"api/package.json": `{"scripts": {"build": "rm -rf js && babel code --extensions .ts -d js"}}`},
	} {
		t.Run(what, func(t *testing.T) {
			files := settings.With("api/code/pay.ts", "").With("web/pay.ts", "").With("web/js/pay.js", "").With("x/tsconfig.json", "{")
			checkFrames(t, files, Mapping{}, []frameCase{
				{"/app/api/js/pay.js", "", "", "api/code/pay.ts:0?"},
				{"/app/web/js/pay.js", "", "", "web/js/pay.js"},
			})
		})
	}
}

func TestTheLineOfABuiltFrameIsGuessed(t *testing.T) {
	mapper := NewMapper(framestest.Files{
		"src/index.ts": "export function start() {\n  listen(port, host);\n}",
		"src/orders/pay.ts": `export class Till {
  async charge(card: Card): Promise<void> {
    await bank.withdraw(card.number!, total as number);
  }
}
export class Kiosk {
  charge(card: Card) {
    await bank.withdraw(card.number!, total as number);
  }
}
export const totalPrice = async (cart: Cart) => {
  const lines: Line[] = cart.lines.filter(isPaid);
  const shipping = rates[cart.country].cents;
  return sum(lines) + shipping;
};
function handle() {}`,
		"src/orders/pay.test.ts": "function totalPrice() {}",
	}, Mapping{})
	withdraw := []string{"await bank_1.bank.withdraw(card.number, total);"}
	rates := []string{"const shipping = rates[cart.country].cents;", "return (0, sum_1.sum)(lines) + shipping;"}
	theirs := []string{"fn(req, res, next);", "debug('dispatching %s', req.url);", "var layer = stack[idx++];"}
	for _, c := range []struct {
		path, function string
		source         []string
		want           string
	}{
		{"dist/orders/pay.js", "async Till.charge", withdraw, "src/orders/pay.ts:3?"},
		{"dist/orders/pay.js", "Kiosk.charge [as pay]", withdraw, "src/orders/pay.ts:8?"},
		{"dist/orders/pay.js", "?", rates, "src/orders/pay.ts:13?"},
		{"dist/orders/pay.js", "Object.totalPrice", nil, "src/orders/pay.ts:11?"},
		{"dist/orders/pay.js", "totalPrice", []string{"return edited(since, then);"}, "src/orders/pay.ts:11?"},
		{"dist/orders/pay.js", "handle", theirs, ""},
		// A bundle is named after one of its files.
		{"dist/index.js", "start", nil, "src/index.ts:1?"},
		{"dist/index.js", "totalPrice", rates, "src/orders/pay.ts:13?"},
		{"dist/index.js", "totalPrice", nil, "src/orders/pay.ts:11?"},
		{"dist/index.js", "Kiosk.charge", nil, "src/orders/pay.ts:7?"},
		{"dist/index.js", "handle", nil, ""},
		{"dist/index.js", "Layer.handle", nil, ""},
		{"dist/index.js", "?", theirs, ""},
		{"dist/index.js", "?", append([]string{"listen(port, host);"}, theirs...), ""},
		{"dist/index.js", "?", append(append(rates, "const lines = cart.lines.filter(isPaid);"), theirs...), ""},
	} {
		frame := crash.Frame{Filename: "/app/" + c.path, Function: c.function, Line: 90, Source: framestest.Numbered(90, c.source...)}
		expect.Equal(t, fmt.Sprint(c), framestest.Places(mapper.Sites(framestest.WithStack(frame))), c.want)
	}
}

func TestOwnPackagesAreFoundWhereverTheyAreInstalled(t *testing.T) {
	files := framestest.EmptyFiles(`packages/cash/index.js packages/cash/src/round.ts packages/cash/dist/round.js php/src/Money.php
		gems/till/shop-till.gemspec gems/till/lib/till.rb test/fixtures/express/index.js src/store/cart.py`).
		With("packages/cash/package.json", `{"name": "@shop/money"}`).With("php/composer.json", `{"name": "shop/money"}`).
		With("test/fixtures/express/package.json", `{"name": "express"}`).
		With("pyproject.toml", "authors = [{name = 'A'}]\nname = 'backend'\npackages = [{include = 'store'}]")
	checkFrames(t, files, Mapping{}, []frameCase{
		{"/app/node_modules/@shop/money/index.js", "", "", "packages/cash/index.js"},
		{"/app/node_modules/@shop/money/src/round.ts", "", "", "packages/cash/src/round.ts"},
		{"/app/node_modules/@shop/money/dist/round.js", "", "", "packages/cash/src/round.ts:0?"},
		{"/app/node_modules/.pnpm/@shop+money@1.0.0/node_modules/@shop/money/dist/esm/round.js", "", "", "packages/cash/src/round.ts:0?"},
		{"/app/.yarn/__virtual__/@shop-money-virtual-1a/1/packages/cash/index.js", "", "", "packages/cash/index.js"},
		{"/vendor/shop/money/src/Money.php", "/var/www/vendor/shop/money/src/Money.php", "", "php/src/Money.php"},
		{"till.rb", "/usr/local/bundle/gems/shop-till-1.2.0/lib/till.rb", "", "gems/till/lib/till.rb"},
		{"shop-till (1.2.0) lib/till.rb", "", "", "gems/till/lib/till.rb"},
		{"", "/venv/lib/python3.9/site-packages/backend-1.0.egg/store/cart.py", "", "src/store/cart.py"},

		{"/app/node_modules/@shop/money/node_modules/big/index.js", "", "", ""},
		{"/app/node_modules/@other/money/index.js", "", "", ""},
		{"/app/node_modules/express/index.js", "", "", ""},
		{"/vendor/other/money/src/Money.php", "", "", ""},
		{"", "/usr/local/bundle/gems/shop-1.2.0/lib/till.rb", "", ""},
	})
}

func TestOwnFoldersMayBeCalledAnything(t *testing.T) {
	files := framestest.EmptyFiles(`vendor/__init__.py vendor/models.py app/controllers/vendor/orders.rb src/third_party/bank.ts
		web/package.json web/vendor/chart/draw.js public/js/vendor/menu.js src/main/java/com/acme/Cart.java`).
		With("src/main/kotlin/orders/Pay.kt", "// Pays.\npackage com.acme.orders\n")
	checkFrames(t, files, Mapping{}, []frameCase{
		{"vendor/models.py", "/code/vendor/models.py", "vendor.models", "vendor/models.py"},
		{"/app/app/controllers/vendor/orders.rb", "", "", "app/controllers/vendor/orders.rb"},
		{"/app/dist/third_party/bank.js", "", "", "src/third_party/bank.ts:0?"},
		{"Pay.kt", "", "com.acme.orders.PayKt", "src/main/kotlin/orders/Pay.kt"},
		{"", "", "com.acme.Cart$Line", "src/main/java/com/acme/Cart.java"},

		{"/app/web/vendor/chart/draw.js", "", "", ""},
		{"/app/public/js/vendor/menu.js", "", "", ""},
		{"Pay.kt", "", "org.other.orders.PayKt", ""},
		{"", "", "com.acme.Cart$$SpringCGLIB$$0", ""},
	})
}

func TestOutline(t *testing.T) {
	files := framestest.EmptyFiles("go.mod .github/ci.yml vendor/x/x.go api/main.go api/pay/pay.go")
	expect.Equal(t, "small", NewMapper(files, Mapping{}).Outline(), "api/main.go\napi/pay/pay.go\ngo.mod")
	for i := range 500 {
		files[fmt.Sprintf("api/orders/%d.go", i)], files[fmt.Sprintf("web/p%d/index.js", i)] = "", ""
	}
	expect.Equal(t, "large", NewMapper(files, Mapping{}).Outline(),
		"api/main.go\napi/orders/* (500 files)\napi/pay/pay.go\ngo.mod\nweb/ (500 files)")
	wide := NewMapper(files, Mapping{Dir: "web"}).Outline()
	expect.Text(t, wide, "web/p0/ (1 file)\n", "\nand 460 more")
	expect.NoText(t, wide, "api/")
}
