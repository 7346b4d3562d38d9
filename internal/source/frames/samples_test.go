package frames_test

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/tools/txtar"

	"autofixd/internal/source/crash"
	"autofixd/internal/source/frames"
	"autofixd/internal/source/frames/framestest"
	"autofixd/internal/source/sentry"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/testenv/must"
)

// sample is a small application, what its build made, and the events that a real SDK sent from it.
type sample struct{ *txtar.Archive }

func readSample(name string) sample {
	return sample{must.Get(txtar.ParseFile(filepath.Join("testdata", "samples", name+".txtar")))}
}

// files gives those in the folders, a later folder's over an earlier one's.
func (s sample) files(folders ...string) framestest.Files {
	files := framestest.Files{}
	for _, folder := range folders {
		for _, file := range s.Files {
			if name, inside := strings.CutPrefix(file.Name, folder); inside {
				files[name] = string(file.Data)
			}
		}
	}
	return files
}

func (s sample) event(name string) *crash.Occurrence {
	return must.Get(sentry.ParseEvent([]byte(s.files("")[name+".json"])))
}

func onDisk(t *testing.T, files framestest.Files) string {
	dir := t.TempDir()
	for name, content := range files {
		must.Do(os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		must.Do(os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	return dir
}

func TestEventsOfRealSDKsMapWithoutABuild(t *testing.T) {
	for _, c := range []struct{ sample, event, want string }{
		{"tsc", "event", "src/orders/pay.ts:18? src/orders/pay.ts:25? src/index.ts:9?"},
		{"esbuild", "event", "src/orders/pay.ts:18? src/orders/pay.ts:25? src/index.ts:9?"},
		{"esbuild", "minified", ""},
		{"nextjs", "event", ""},
		{"nextjs", "webpack", ""},
		{"pnpm", "event", "packages/currency/src/index.ts:8? apps/api/src/index.js:7"},
		{"pnpm", "linked", "packages/currency/src/index.ts:8? apps/api/src/index.js:7"},
		{"django", "event", "src/store/core/handlers/base.py:2 src/store/urls.py:8"},
		{"spring", "event", "src/main/java/com/example/shop/vendor/Prices.java:16 " +
			"src/main/java/com/example/shop/vendor/Prices.java:11 src/main/java/com/example/shop/web/SplitController.java:18"},
	} {
		s := readSample(c.sample)
		mapper := frames.NewMapper(s.files("repo/"), frames.Mapping{})
		expect.Equal(t, c.sample+" "+c.event, framestest.Places(mapper.Sites(s.event(c.event))), c.want)
		_, minified := mapper.Minified(s.event(c.event))
		expect.Equal(t, c.sample+" "+c.event+" is minified", minified, c.want == "")
	}
}

func TestEventsOfRealSDKsMapThroughTheBuildsSourceMaps(t *testing.T) {
	for _, c := range []struct{ sample, event, repo, built, want string }{
		{"tsc", "event", "repo/", "built/", "src/orders/pay.ts:18 src/orders/pay.ts:25 src/index.ts:9"},
		{"esbuild", "event", "repo/", "built/", "src/orders/pay.ts:18 src/orders/pay.ts:25 src/index.ts:9"},
		{"esbuild", "minified", "repo/", "minified/", "src/orders/pay.ts:18 src/orders/pay.ts:25 src/index.ts:9"},
		// The function was inlined, and the map has the call at its end.
		{"nextjs", "event", "repo/", "built/", "lib/basket.ts:8 lib/basket.ts:11?"},

		// The base has moved since the release.
		{"esbuild", "event", "repo-later/", "built-later/", "src/orders/pay.ts:22 src/orders/pay.ts:29 src/index.ts:9"},
		{"esbuild", "minified", "repo-later/", "minified-later/", ""},
		// The map is stale, as one that was committed may be.
		{"esbuild", "event", "repo-later/", "built/", "src/orders/pay.ts:22 src/orders/pay.ts:29 src/index.ts:9"},
		// The base is built in another way than the release.
		{"esbuild", "minified", "repo/", "built/", ""},
		{"esbuild", "event", "repo/", "minified/", ""},
	} {
		s := readSample(c.sample)
		mapper := frames.NewMapper(s.files("repo/", c.repo), frames.Mapping{})
		got := mapper.SitesIn(onDisk(t, s.files(c.built)), s.event(c.event))
		expect.Equal(t, c.sample+" "+c.event+" in "+c.built, framestest.Places(got), c.want)
	}
}

func TestNoShiftOfMinifiedCodeGivesASurePlace(t *testing.T) {
	for _, c := range []struct{ sample, event, built string }{
		{"esbuild", "minified", "minified/"}, {"nextjs", "event", "built/"},
	} {
		s := readSample(c.sample)
		mapper, dir := frames.NewMapper(s.files("repo/"), frames.Mapping{}), onDisk(t, s.files(c.built))
		for shift := -200; shift <= 200; shift++ {
			// The failing frame alone has the least to be checked against.
			event := s.event(c.event)
			stack := event.Exceptions[0].Frames
			failing := stack[len(stack)-1]
			failing.Column, failing.Source = failing.Column+shift, nil
			event.Exceptions[0].Frames = []crash.Frame{failing}
			sites := mapper.SitesIn(dir, event)
			if sure := len(sites) > 0 && !sites[0].Guess; sure != (shift == 0) {
				t.Errorf("%s, shifted by %d: %v", c.sample, shift, sites)
			}
		}
	}
}

func TestADamagedOrMisplacedMapIsPassedOver(t *testing.T) {
	s := readSample("esbuild")
	const file = "dist/server.mjs.map"
	mapper, event := frames.NewMapper(s.files("repo/"), frames.Mapping{}), s.event("minified")
	good := s.files("minified/")[file]
	for _, content := range []string{
		"", "{", good[:len(good)/2], `{"version":3,"sources":[],"mappings":"AAAA"}`, `{"sections":[null,{}]}`,
		`{"sections":[{"map":{"sections":[{}]}}]}`,
	} {
		expect.Equal(t, content, len(mapper.SitesIn(onDisk(t, s.files("minified/").With(file, content)), event)), 0)
	}
	outside := filepath.Join(onDisk(t, s.files("minified/")), file)
	for what, replace := range map[string]func(string) error{
		"a link out of the copy": func(name string) error { return os.Symlink(outside, name) },
		"a pipe":                 func(name string) error { return syscall.Mkfifo(name, 0o600) },
	} {
		dir := onDisk(t, s.files("minified/"))
		must.Do(os.Remove(filepath.Join(dir, file)))
		must.Do(replace(filepath.Join(dir, file)))
		expect.Equal(t, what, len(mapper.SitesIn(dir, event)), 0)
	}
}

func TestAMapMayBeInlineOrUnnamed(t *testing.T) {
	s := readSample("esbuild")
	built := s.files("minified/")
	code, _, _ := strings.Cut(built["dist/server.mjs"], "//#")
	inline := "//# sourceMappingURL=data:application/json;base64," +
		base64.StdEncoding.EncodeToString([]byte(built["dist/server.mjs.map"]))
	for _, files := range []framestest.Files{{"dist/server.mjs": code + inline}, built.With("dist/server.mjs", code)} {
		sites := frames.NewMapper(s.files("repo/"), frames.Mapping{}).SitesIn(onDisk(t, files), s.event("minified"))
		expect.Text(t, framestest.Places(sites), "src/orders/pay.ts:18 ")
	}
}

func TestABundledDependencyIsNotTheRepositorysFile(t *testing.T) {
	s := readSample("esbuild")
	built := s.files("built/")
	const file = "dist/server.mjs.map"
	built[file] = strings.Replace(built[file], "../src/orders/", "../node_modules/till/src/orders/", 1)
	sites := frames.NewMapper(s.files("repo/"), frames.Mapping{}).SitesIn(onDisk(t, built), s.event("event"))
	expect.Equal(t, "sites", framestest.Places(sites), "src/index.ts:9")
}

func TestWhereTheNamesOfMinifiedFramesOccur(t *testing.T) {
	for name, c := range map[string]struct{ event, want string }{
		"esbuild": {"minified", "pay: src/orders/pay.ts:24 (defined), src/refunds/pay.ts:1 (defined), src/index.ts:2"},
		"nextjs":  {"webpack", "route.js: app/api/baskets/[id]/route.ts, app/api/health/route.ts"},
	} {
		s := readSample(name)
		expect.Equal(t, name, frames.NewMapper(s.files("repo/"), frames.Mapping{}).Mentions(s.event(c.event)), c.want)
	}
}
