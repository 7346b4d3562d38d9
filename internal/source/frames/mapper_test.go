package frames

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"autofixd/internal/source/crash"
	"autofixd/internal/source/frames/framestest"
)

// frameCase is a frame and the file that it must map to, if any.
type frameCase struct{ filename, absPath, module, want string }

func checkFrames(t *testing.T, files framestest.Files, mapping Mapping, cases []frameCase) {
	t.Helper()
	mapper := NewMapper(files, mapping)
	for _, c := range cases {
		sites := mapper.Sites(framestest.WithStack(crash.Frame{Filename: c.filename, AbsPath: c.absPath, Module: c.module, Line: 1, InApp: c.want == ""}))
		if got := strings.TrimSuffix(framestest.Places(sites), ":1"); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestJavaScriptFrames(t *testing.T) {
	files := framestest.EmptyFiles(`src/cart.js src/X.tsx src/events.js index.js lib/index.js src/app/(shop)/[id]/page.tsx src/routes/pay.js
		dist/cart.js static/js/menu.js static/js/chart.min.js a/util/fmt.js b/util/fmt.js`).With("src/my file.js", "")
	checkFrames(t, files, Mapping{}, []frameCase{
		{"/app/src/cart.js", "", "", "src/cart.js"},
		{"", "file:///home/ci/build/src/my%20file.js", "", "src/my file.js"},
		{"", "file:///C:/work/src/cart.js", "", "src/cart.js"},
		{"app:///src/cart.js", "", "", "src/cart.js"},
		{"./src/X.tsx", "webpack:///./src/X.tsx", "", "src/X.tsx"},
		{"", "webpack://shop/../../src/X.tsx?06aa", "", "src/X.tsx"},
		{`..\src\X.tsx`, "", "", "src/X.tsx"},
		{"../../src/X.tsx", "https://example.com/src/X.tsx", "", "src/X.tsx"},
		{"", "webpack://_N_E/./src/app/(shop)/[id]/page.tsx", "", "src/app/(shop)/[id]/page.tsx"},
		{"", "webpack-internal:///(rsc)/./src/app/(shop)/[id]/page.tsx", "", "src/app/(shop)/[id]/page.tsx"},
		{"", "turbopack:///[project]/src/X.tsx [app-ssr] (ecmascript)", "", "src/X.tsx"},
		{"/static/js/menu.js", "https://example.com/static/js/menu.js?v=3#top", "", "static/js/menu.js"},
		{"/app/lib/index.js", "", "", "lib/index.js"},
		{"/app/index.js", "", "", "index.js"},

		{"/app/util/fmt.js", "", "", ""},
		{"/app/other/cart.js", "", "", ""},
		{"", "https://example.com/index.js", "", ""},
		{"", "https://example.com/static/js/chart.min.js", "", ""},
		{"app:///_next/static/chunks/index.js", "", "", ""},
		{"/app/node_modules/express/lib/index.js", "", "", ""},
		{"", "webpack:///./~/express/lib/index.js", "", ""},
		{"lib/index.js", "/app/node_modules/express/lib/index.js", "", ""},
		{"node:lib/index.js", "", "", ""},
		{"events.js", "events.js", "", ""},
		{"/src/cart.js", "chrome-extension://abc/src/cart.js", "", ""},
		{"<anonymous>", "", "", ""},
	})
}

func TestPythonFrames(t *testing.T) {
	files := framestest.EmptyFiles("src/shop/cart.py src/shop/json/decoder.py utils.py src/requests/models.py").With("pyproject.toml", "[project]\nname = \"Shop\"\n")
	checkFrames(t, files, Mapping{}, []frameCase{
		{"shop/cart.py", "/code/shop/cart.py", "shop.cart", "src/shop/cart.py"},
		{`shop\cart.py`, `C:\code\shop\cart.py`, "shop.cart", "src/shop/cart.py"},
		{"shop/cart.py", "/venv/lib/python3.12/site-packages/shop/cart.py", "shop.cart", "src/shop/cart.py"},
		{"requests/models.py", "/venv/lib/python3.12/site-packages/requests/models.py", "requests.models", ""},
		{"json/decoder.py", "/usr/lib/python3.12/json/decoder.py", "json.decoder", ""},
		{`json\decoder.py`, `C:\Python312\Lib\json\decoder.py`, "json.decoder", ""},
		{"billing/utils.py", "/code/billing/utils.py", "billing.utils", ""},
	})
}

func TestGoFrames(t *testing.T) {
	files := framestest.EmptyFiles("main.go cmd/job/main.go internal/pay/pay.go sort/slice.go net/http/server.go tools/gen/gen.go yaml.v2/read.go vendor/example.com/lib/lib.go").
		With("go.mod", "module example.com/shop/v2\n").With("tools/go.mod", "module tools\n")
	checkFrames(t, files, Mapping{}, []frameCase{
		{"", "/build/internal/pay/pay.go", "example.com/shop/v2/internal/pay", "internal/pay/pay.go"},
		{"pay.go", "", "example.com/shop/v2/internal/pay", "internal/pay/pay.go"},
		{"", "/build/yaml.v2/read.go", "example.com/shop/v2/yaml%2ev2", "yaml.v2/read.go"},
		{"", "/go/src/app/cmd/job/main.go", "main", "cmd/job/main.go"},
		{"", "/build/main.go", "main", "main.go"},
		{"example.com/shop/v2/cmd/job/main.go", "", "main", "cmd/job/main.go"},
		{"tools@v0.0.0/gen/gen.go", "", "tools/gen", "tools/gen/gen.go"},
		{"sort/slice.go", "", "sort", ""},
		{"sort/slice.go", "", "main", ""},
		{"", "/opt/toolchain/src/net/http/server.go", "net/http", ""},
		{"", "/root/go/pkg/mod/example.com/shop/v2@v2.1.0/internal/pay/pay.go", "example.com/shop/v2/internal/pay", "internal/pay/pay.go"},
		{"", "/root/go/pkg/mod/example.com/other@v2.1.0/internal/pay/pay.go", "example.com/other/internal/pay", ""},
		{"example.com/other@v1.0.0/internal/pay/pay.go", "", "example.com/other/internal/pay", ""},
		{"", "/build/vendor/example.com/lib/lib.go", "example.com/lib", ""},
	})
}

func TestOtherPlatformsFrames(t *testing.T) {
	files := framestest.EmptyFiles(`app/src/main/kotlin/com/acme/Cart.kt app/src/main/java/com/acme/Pay.java third_party/org/lib/Lib.java
		app/models/cart.rb lib/rack/lint.rb lib/net/http.rb routes/web.php src/Route.php Api/Controllers/Cart.cs`)
	checkFrames(t, files, Mapping{}, []frameCase{
		{"Cart.kt", "", "com.acme.CartKt$add$1", "app/src/main/kotlin/com/acme/Cart.kt"},
		{"Pay.java", "Pay.java", "com.acme.Helper$1", "app/src/main/java/com/acme/Pay.java"},
		{"Pay.java", "", "org.acme.Pay", ""},
		{"Lib.java", "", "org.lib.Lib", ""},
		{"cart.rb", "/srv/current/app/models/cart.rb", "", "app/models/cart.rb"},
		{"rack/lint.rb", "/usr/local/bundle/gems/rack-3.0.8/lib/rack/lint.rb", "", ""},
		{"rack (3.0.8) lib/rack/lint.rb", "", "", ""},
		{"net/http.rb", "/usr/lib/ruby/3.3.0/net/http.rb", "", ""},
		{"/routes/web.php", "/var/www/routes/web.php", "", "routes/web.php"},
		{"/vendor/slim/src/Route.php", "", "", ""},
		{"Cart.cs", `D:\a\1\s\Api\Controllers\Cart.cs`, "Api.Controllers.Cart", "Api/Controllers/Cart.cs"},
		{"", "", "System.Runtime.TaskAwaiter", ""},
	})
}

func TestMonorepo(t *testing.T) {
	files := framestest.EmptyFiles("services/api/src/db.js services/web/src/db.js services/web/src/page.js old/app/src/db.js packages/shared/src/db.js services/api/x/x.go services/web/x/x.go").
		With("services/api/go.mod", "module app").With("services/web/go.mod", "module app")
	checkFrames(t, files, Mapping{}, []frameCase{{"src/db.js", "", "", ""}, {"", "/app/x/x.go", "app/x", ""}})
	checkFrames(t, files, Mapping{Dir: "./services/api/"}, []frameCase{
		{"/app/src/db.js", "", "", "services/api/src/db.js"},
		{"", "/app/x/x.go", "app/x", "services/api/x/x.go"},
		{"/repo/packages/shared/src/db.js", "", "", "packages/shared/src/db.js"},
		{"/app/src/page.js", "", "", ""},
	})
}

func TestPathMap(t *testing.T) {
	files := framestest.EmptyFiles("a/db.js b/db.js b/e/db.js api/lib/db.js a/node_modules/x/db.js shop/vendor/list.py")
	checkFrames(t, files, Mapping{Dir: "api", PathMap: []Prefix{
		{"/srv", "a"}, {"/srv/e", "b/"}, {`C:\app`, "lib"}, {"webpack://one/", "b"}, {"/app/dist", "b"}, {"/code/shop/vendor", "shop/vendor"},
	}}, []frameCase{
		{"/srv/db.js", "", "", "a/db.js"},
		{"/srv/e/db.js", "", "", "b/db.js"},
		{`C:\app\db.js`, "", "", "api/lib/db.js"},
		{"/app/dist/db.js", "", "", "b/db.js"},
		{"/code/shop/vendor/list.py", "", "", "shop/vendor/list.py"},
		{"/srv/x/b/e/db.js", "", "", "b/e/db.js"},
		{"/srvx/db.js", "", "", ""},
		{"/srv/node_modules/x/db.js", "", "", ""},
	})
}

func TestSourceLinesSettleWeakMatches(t *testing.T) {
	ours := []string{"function total(cart) {", "  return cart.items.length"}
	mapper := NewMapper(framestest.Files{"server/cart.js": strings.Join(ours, "\n"), "index.js": strings.Join(ours, "\n")}, Mapping{})
	theirs := framestest.Numbered(1, "const express = require('express')", "module.exports = express()")
	for _, c := range []struct {
		path   string
		source []crash.SourceLine
		want   string
	}{
		{"/app/cart.js", framestest.Numbered(1, ours...), "server/cart.js:2"},
		{"/app/cart.js", theirs, ""},
		{"/app/cart.js", nil, ""},
		{"/app/workers/index.js", theirs, ""},
		{"/app/index.js", theirs[1:], "index.js:2"},
		{"/app/server/cart.js", theirs, "server/cart.js:2"},
	} {
		if got := framestest.Places(mapper.Sites(framestest.WithStack(crash.Frame{Filename: c.path, Line: 2, Source: c.source}))); got != c.want {
			t.Errorf("%s with %v: got %q, want %q", c.path, c.source, got, c.want)
		}
	}
}

func TestSitesStartAtTheRootCause(t *testing.T) {
	at := func(line int, function string) crash.Frame {
		return crash.Frame{Filename: "app/a.rb", Line: line, Function: function}
	}
	mapper := NewMapper(framestest.EmptyFiles("app/a.rb"), Mapping{})
	got := mapper.Sites(&crash.Occurrence{Exceptions: []crash.Exception{
		{Frames: []crash.Frame{at(1, "main"), at(2, "outer"), at(2, "inner")}}, {}, {Frames: []crash.Frame{at(1, "main"), at(3, "rescue")}},
	}})
	if framestest.Places(got) != "app/a.rb:2 app/a.rb:1 app/a.rb:3" || got[0].Function != "inner" || mapper.Sites(nil) != nil {
		t.Errorf("got %+v", got)
	}
}

func TestAnyRootAndAnySpellingFindTheFile(t *testing.T) {
	segment := rapid.SampledFrom([]string{"a", "b", "src", "[id]", "(group)", "two words", "é"})
	rapid.Check(t, func(t *rapid.T) {
		files := framestest.Files{}
		for _, folders := range rapid.SliceOfN(rapid.SliceOfN(segment, 0, 4), 1, 20).Draw(t, "folders") {
			files[strings.Join(append(folders, "x.ts"), "/")] = ""
		}
		file := rapid.SampledFrom(files.Files()).Draw(t, "file")
		name := rapid.SampledFrom([]string{"", "./", "../", "/", "/srv/www/", "C:/ci/", "file:///ci/", "app:///", "webpack://ns/./", "turbopack:///[project]/"}).Draw(t, "root") + file
		if !strings.Contains(name, "//") && rapid.Bool().Draw(t, "backslashes") {
			name = strings.ReplaceAll(name, "/", `\`)
		}
		mapper := NewMapper(files, Mapping{})
		if got := framestest.Places(mapper.Sites(framestest.WithStack(crash.Frame{Filename: name}))); got != file+":0" {
			t.Fatalf("%q maps to %q", name, got)
		}
		if got := mapper.Sites(framestest.WithStack(crash.Frame{Filename: "/srv/node_modules/" + file})); got != nil {
			t.Fatalf("a dependency maps to %v", got)
		}
	})
}

func FuzzFramePath(f *testing.F) {
	f.Add("./src/x.js?1", "webpack:///./src/x.js", "")
	f.Add("A.java", "", "com.acme.A")
	f.Add("m/x.go", `C:\..\x.go`, "m")
	f.Add("", "/lib/site-packages/../../etc/x.py", "")
	f.Add("/srv/node_modules/own/dist/z.js", "", "")
	files := framestest.EmptyFiles("src/x.js src/z.ts x.py com/acme/A.java x.go node_modules/y/y.js").
		With("package.json", `{"name": "own", "scripts": {"build": "tsc --outDir js"}}`).With("go.mod", "module m")
	mapper := NewMapper(files, Mapping{Dir: "src", PathMap: []Prefix{{"/srv", ""}}})
	f.Fuzz(func(t *testing.T, filename, absPath, module string) {
		frame := crash.Frame{Filename: filename, AbsPath: absPath, Module: module, Function: module}
		if p := pathOf(frame); p.own > len(p.segments) || slices.Contains(p.segments, "..") || slices.Contains(p.segments, "") {
			t.Errorf("the path is %+v", p)
		}
		mapper.Mentions(framestest.WithStack(frame))
		for _, site := range mapper.Sites(framestest.WithStack(frame)) {
			if _, tracked := files[site.Path]; !tracked || strings.HasPrefix(site.Path, "node_modules") {
				t.Errorf("mapped to %q", site.Path)
			}
		}
	})
}

// deepestStack is as many frames as a source keeps of a stack.
const deepestStack = 250

// largeTree has 50,000 files, a fifth of them with one name.
func largeTree() (framestest.Files, *crash.Occurrence) {
	files := framestest.Files{}
	var frames []crash.Frame
	for i := range 10_000 {
		folder := fmt.Sprintf("packages/p%d/src/", i)
		for _, name := range []string{"index", "a", "b", "c", fmt.Sprint("only", i)} {
			files[folder+name+".ts"] = ""
		}
		if i < deepestStack {
			frames = append(frames, crash.Frame{Filename: "/app/" + folder + "index.ts"})
		}
	}
	return files, framestest.WithStack(frames...)
}

func TestLargeTree(t *testing.T) {
	files, occurrence := largeTree()
	if got := NewMapper(files, Mapping{}).Sites(occurrence); len(got) != maxSites || got[0].Path != "packages/p249/src/index.ts" {
		t.Errorf("got %d sites: %s", len(got), framestest.Places(got))
	}
}

func BenchmarkLargeTree(b *testing.B) {
	files, occurrence := largeTree()
	for b.Loop() {
		if got := NewMapper(files, Mapping{}).Sites(occurrence); len(got) != maxSites {
			b.Fatalf("mapped %d frames", len(got))
		}
	}
}
