package sentry

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/source/crash"
	"autofixd/internal/source/frames"
	"autofixd/internal/source/frames/framestest"
	standin "autofixd/internal/standin/sentry"
	"autofixd/internal/testenv"
)

// eachRecording gives check every file of the folders, with what is expected of it.
func eachRecording[T any](t *testing.T, folders string, expected map[string]T, check func(t *testing.T, data string, want T)) {
	files, _ := filepath.Glob(filepath.Join(testenv.Payloads(t, "sentry"), folders, "*.json"))
	if len(files) != len(expected) {
		t.Errorf("there are %d recordings and %d expectations", len(files), len(expected))
	}
	for _, file := range files {
		name := filepath.Base(filepath.Dir(file)) + "/" + strings.TrimSuffix(filepath.Base(file), ".json")
		t.Run(name, func(t *testing.T) {
			data, err := os.ReadFile(file)
			want, known := expected[name]
			if err != nil || !known {
				t.Fatalf("expected: %t, read: %v", known, err)
			}
			check(t, string(data), want)
		})
	}
}

// outline is "time platform [frames of each exception] thread's frames, breadcrumbs, user's fields | request | title".
func outline(o *crash.Occurrence) string {
	var frames []int
	for _, exception := range o.Exceptions {
		frames = append(frames, len(exception.Frames))
	}
	thread, request := 0, ""
	if o.Thread != nil {
		thread = len(o.Thread.Frames)
	}
	if o.Request != nil {
		request = strings.TrimSuffix(o.Request.URL+"?"+o.Request.Query, "?")
	}
	return fmt.Sprintf("%s %s %v t%d b%d u%d |%s| %s", o.Time.Format(time.DateTime), o.Platform, frames, thread, len(o.Breadcrumbs), len(o.User), request, o.Title)
}

func TestRecordedEvents(t *testing.T) {
	const (
		dotnet = "2020-05-12 22:30:36 csharp [5] t0 b0 u0 |http://localhost:5000/Divide-Zero| System.DivideByZeroException: Attempted to divide by zero."
		django = "2020-05-02 16:54:20 python [6] t0 b0 u0 |http://localhost:8001/divide-zero/?foo=bar&foo=bars&lol=ha| ZeroDivisionError: division by zero"
	)
	eachRecording(t, "*-events", map[string]string{
		"api-events/dotnet":                 dotnet,
		"api-events/generic":                "2025-11-18 06:01:20 python [] t0 b0 u0 || Endpoint Regression",
		"api-events/go-empty":               "2020-04-25 19:36:56 go [] t0 b0 u0 || <unlabeled event>",
		"api-events/go":                     "2020-04-25 19:36:56 go [1] t0 b0 u0 || *os.PathError: open ./test.txt: no such file or directory",
		"api-events/js-browser":             "2020-09-07 18:44:56 javascript [1] t0 b4 u3 |http://localhost:4201/| Error: Error with context",
		"api-events/js-cloudflare-bundle":   "2025-04-08 21:15:04 javascript [3] t0 b4 u1 |https://mcp.sentry.dev/sse| Error: Tool list_organizations is already registered",
		"api-events/js-webpack-release":     "2020-06-17 22:26:56 javascript [2] t0 b3 u4 |https://sentry.io/organizations/hellboy-meowmeow/issues/?project=5236886| This is an example Python exception",
		"api-events/performance":            "2025-08-06 18:00:00 python [] t0 b0 u0 |https://api.example.com/api/users| GET /api/users",
		"api-events/php-message":            "2022-10-05 16:47:51 php [] t0 b0 u0 |http://localhost:8080/| My raw message with interpreted strings8 like {foo}",
		"api-events/python-default":         "2025-10-02 12:00:00 python [] t0 b0 u0 || Error without exception data",
		"api-events/python-django":          django,
		"api-events/python-message":         "2022-10-11 15:18:38 python [] t0 b0 u0 |http://localhost:8001/message/| Here is a new error",
		"api-events/ruby-rails":             "2024-04-26 15:26:18 ruby [91] t0 b13 u0 |http://localhost:3000/| ZeroDivisionError: divided by 0 (ZeroDivisionError)",
		"raw-events/dotnet-windows":         "2024-09-17 07:34:05 csharp [31] t0 b0 u0 || System.Exception: sync exception",
		"raw-events/dotnet":                 dotnet,
		"raw-events/go-abs-path":            "2024-12-12 16:19:37 go [1] t0 b0 u0 || *errors.errorString: error connecting to job database",
		"raw-events/java-chained":           "2024-09-17 07:34:05 java [23 15 14] t0 b0 u0 || LifecycleException: Failed to start component [Connector[HTTP/1.1-8080]]",
		"raw-events/java-threads-message":   "2024-02-12 09:33:41 java [] t14 b0 u0 || Started SentryDemoApplication in 2.652 seconds (process running for 2.796)",
		"raw-events/js-minified":            "2024-09-17 07:34:05 javascript [22] t0 b0 u0 || NS_ERROR_NOT_INITIALIZED",
		"raw-events/nextjs-turbopack":       "2025-01-17 15:49:21 node [50] t0 b3 u0 |http://localhost:3000/api/error| Error: Error on API route (POST)",
		"raw-events/node-ts":                "2024-09-17 07:34:05 node [10] t0 b0 u0 || Error: bla",
		"raw-events/null-frames":            "2024-03-19 11:50:26 csharp [0] t0 b100 u0 || CapturedStacktraceFo: 4 kinds of frames",
		"raw-events/php-laravel":            "2024-09-17 07:34:05 php [50] t0 b0 u0 || Exception: LARAVEL TEST",
		"raw-events/python-django":          django,
		"raw-events/python-exception-group": "2025-01-31 11:02:57 python [0 0 0 0 0 6] t0 b0 u0 || ExceptionGroup: nested",
		"raw-events/python-http-error":      "2024-09-17 07:34:05 python [3] t0 b0 u0 || HTTPError: 429 Client Error: Too Many Requests for url: https://slack.com/api/chat.postMessage",
		"raw-events/python-missing-fields":  "2024-03-19 11:50:26 python [4] t0 b100 u0 || CapturedStacktraceFo: 4 kinds of frames",
	}, func(t *testing.T, data, want string) {
		direct := mustParse(t, data)
		if got := outline(direct); got != want {
			t.Errorf("\n got %s\nwant %s", got, want)
		}
		server := newStandin()
		added := server.Add("shop", standin.Issue{Event: []byte(data), LastSeen: direct.Time})
		served, err := New(serve(t, server)).Latest(t.Context(), added.ID)
		if err != nil || outline(served) != want {
			t.Errorf("through the stand-in: %v\n got %s\nwant %s", err, outline(served), want)
		}
	})
}

// Two events were recorded in both shapes, which checks the parser and the
// stand-in's conversion against Sentry's own.
func TestRecordedShapesAgree(t *testing.T) {
	for _, name := range []string{"python-django.json", "dotnet.json"} {
		api, apiErr := os.ReadFile(testenv.Payloads(t, "sentry", "api-events", name))
		raw, rawErr := os.ReadFile(testenv.Payloads(t, "sentry", "raw-events", name))
		server := newStandin()
		converted, err := New(serve(t, server)).Latest(t.Context(), server.Add("shop", standin.Issue{Event: raw}).ID)
		if err := errors.Join(apiErr, rawErr, err); err != nil {
			t.Fatal(err)
		}
		want := mustParse(t, string(api))
		for _, got := range []*crash.Occurrence{mustParse(t, string(raw)), converted} {
			// The API changes the case of headers' names.
			sameRequest := strings.EqualFold(fmt.Sprint(*got.Request), fmt.Sprint(*want.Request))
			if got.ID != want.ID || got.Message != want.Message || !reflect.DeepEqual(got.Exceptions, want.Exceptions) || !sameRequest {
				t.Errorf("%s:\n got %+v\nwant %+v", name, got, want)
			}
		}
	}
}

func TestRecordedIssues(t *testing.T) {
	const example = "1 PUMP-STATION-1 error %d/%d 2018-11-06 %s rising=false error=%t |raven.scripts.runner in main| This is an example Python exception"
	eachRecording(t, "api-issues", map[string][]string{
		"api-issues/detail-metric":       {"6898891101 MCP-SERVER-EQE info 3/0 2025-09-24 2025-11-18 rising=true error=false |POST /oauth/token| Endpoint Regression"},
		"api-issues/detail-null-culprit": {"6507376925 CLOUDFLARE-MCP-41 error 1/1 2025-04-11 2025-04-11 rising=false error=true || Error: Tool list_issues is already registered"},
		"api-issues/detail-performance":  {"7890123456 PERF-N1-001 warning 25/5 2025-08-05 2025-08-06 rising=false error=false |GET /api/users| N+1 Query: SELECT * FROM users WHERE id = %s"},
		"api-issues/detail-spec":         {fmt.Sprintf(example, 150, 12, "2018-12-06", true)},
		"api-issues/detail":              {"6507376925 CLOUDFLARE-MCP-41 error 25/1 2025-04-03 2025-04-12 rising=false error=true |Object.fetch(index)| Error: Tool list_organizations is already registered"},
		"api-issues/list-cli": {
			"400001 TEST-PROJECT-1A error 142/28 2024-01-10 2024-01-15 rising=false error=true |fetchData(app/utils/api.js)| TypeError: Cannot read property 'map' of undefined",
			"400002 TEST-PROJECT-1B error 53/12 2024-01-12 2024-01-14 rising=false error=true |sendRequest(app/services/http.js)| Error: Network request failed",
		},
		"api-issues/list-org":            {fmt.Sprintf(example, 150, 0, "2018-12-06", false)},
		"api-issues/list-project-legacy": {fmt.Sprintf(example, 1, 0, "2018-11-06", true)},
		"api-issues/shortid":             {fmt.Sprintf(example, 1, 0, "2018-11-06", true)},
	}, func(t *testing.T, data string, want []string) {
		var short struct{ Group json.RawMessage }
		if json.Unmarshal([]byte(data), &short) == nil && short.Group != nil {
			data = string(short.Group)
		}
		if !strings.HasPrefix(data, "[") {
			data = "[" + data + "]"
		}
		var issues []issue
		if err := json.Unmarshal([]byte(data), &issues); err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, one := range issues {
			e, _ := one.inWindow(&project{}, lastDay)
			got = append(got, fmt.Sprintf("%s %s %s %d/%d %s %s rising=%t error=%t |%s| %s", e.ID, e.ShortID, e.Level, e.Events, e.Users,
				e.FirstSeen.Format(time.DateOnly), e.LastSeen.Format(time.DateOnly), e.Rising, one.isError(), e.Culprit, e.Title))
			if !strings.Contains(data, `"permalink": "`+e.Permalink+`"`) {
				t.Errorf("the link became %s", e.Permalink)
			}
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("\n got %q\nwant %q", got, want)
		}
	})
}

func TestRecordedFrames(t *testing.T) {
	type repository struct {
		files framestest.Files
		want  string
	}
	short := strings.Repeat("export {}\n", 40)
	nothing := repository{framestest.EmptyFiles("main.go index.js manage.py index.php"), ""}
	dotnet := repository{framestest.EmptyFiles("Pages/Divide-Zero.cs Tests/Divide-Zero.cs Old/Pages/Divide-Zero.cs"), "Pages/Divide-Zero.cs:14 Pages/Divide-Zero.cs:19"}
	django := repository{framestest.EmptyFiles("src/errors/views.py src/shop/views.py views.py src/core/handlers/base.py django/views/generic/base.py"), "src/errors/views.py:18"}
	eachRecording(t, "*-events", map[string]repository{
		"api-events/generic": nothing, "api-events/go-empty": nothing, "api-events/performance": nothing, "api-events/php-message": nothing,
		"api-events/python-default": nothing, "api-events/python-message": nothing, "raw-events/null-frames": nothing,
		"api-events/dotnet": dotnet, "raw-events/dotnet": dotnet, "api-events/python-django": django, "raw-events/python-django": django,

		"api-events/go":                   {framestest.EmptyFiles("file-not-found/file-not-found.go other/file-not-found.go").With("go.mod", "module example.com/errors"), "file-not-found/file-not-found.go:25"},
		"api-events/js-browser":           {framestest.EmptyFiles("src/polyfills.js src/polyfills.ts polyfills.js src/main.js"), ""},
		"api-events/js-cloudflare-bundle": {framestest.Files{"src/index.ts": short, "index.js": short}, ""},
		"api-events/js-webpack-release":   {framestest.EmptyFiles("esm/helpers.js lib/PublisherMethods.js node_modules/reflux-core/lib/PublisherMethods.js"), ""},
		"api-events/ruby-rails": {
			framestest.EmptyFiles("app/controllers/articles_controller.rb app/controllers/admin/articles_controller.rb lib/puma/server.rb config/engine.rb lib/sentry/hub.rb"),
			"app/controllers/articles_controller.rb:3"},
		"raw-events/dotnet-windows": {framestest.EmptyFiles("SentryTest2/Controllers/ValuesController.cs Legacy/Controllers/ValuesController.cs"), "SentryTest2/Controllers/ValuesController.cs:27"},
		"raw-events/go-abs-path":    {framestest.EmptyFiles("main.go cmd/tool/main.go").With("go.mod", "module example.com/jobs"), "main.go:30"},
		"raw-events/java-chained": {
			framestest.EmptyFiles("src/main/java/io/sentry/example/Application.java src/main/java/io/other/Application.java src/main/java/io/sentry/example/Connector.java patches/sun/nio/ch/Net.java"),
			"src/main/java/io/sentry/example/Application.java:86"},
		"raw-events/java-threads-message": {
			framestest.EmptyFiles("demo/src/main/java/io/sentry/samples/spring/boot/jakarta/SentryDemoApplication.java demo/src/main/java/io/sentry/samples/spring/boot/SentryDemoApplication.java Logger.java Thread.java"),
			"demo/src/main/java/io/sentry/samples/spring/boot/jakarta/SentryDemoApplication.java:24"},
		"raw-events/js-minified":      {framestest.EmptyFiles("sentry/dist/app.js sentry/dist/vendor.js src/app.js"), ""},
		"raw-events/nextjs-turbopack": {framestest.EmptyFiles("app/api/error/route.ts app/api/ok/route.ts server/next-server.js lib/trace/tracer.js"), "app/api/error/route.ts:11"},
		"raw-events/node-ts": {
			framestest.EmptyFiles("packages/node/src/backend.ts packages/browser/src/backend.ts packages/core/src/baseclient.ts packages/hub/src/hub.ts packages/hub/dist/hub.js packages/node/src/integrations/onunhandledrejection.ts"),
			"packages/node/src/backend.ts:2093 packages/core/src/baseclient.ts:110 packages/hub/src/hub.ts:255 packages/node/src/integrations/onunhandledrejection.ts:808"},
		"raw-events/php-laravel": {
			framestest.EmptyFiles("server.php public/index.php index.php routes/web.php app/Http/Kernel.php vendor/laravel/framework/src/Illuminate/Routing/Route.php"),
			"routes/web.php:22 public/index.php:55 server.php:21"},
		"raw-events/python-exception-group": {framestest.EmptyFiles("exceptiongroup.py scripts/dsnrun.py runpy.py").With("bin/dsnrun", short), "exceptiongroup.py:1"},
		"raw-events/python-http-error": {
			framestest.EmptyFiles("src/sentry/utils/safe.py src/sentry/integrations/slack/notify_action.py src/sentry/integrations/jira/notify_action.py src/sentry/models.py requests/models.py"),
			"src/sentry/integrations/slack/notify_action.py:119 src/sentry/utils/safe.py:29"},
		"raw-events/python-missing-fields": {framestest.EmptyFiles("manage.py tools/manage.py core/management/__init__.py"), "manage.py:0 manage.py:22"},
	}, func(t *testing.T, data string, repo repository) {
		if got := framestest.Places(frames.NewMapper(repo.files, frames.Mapping{}).Sites(mustParse(t, data))); got != repo.want {
			t.Errorf("\n got %s\nwant %s", got, repo.want)
		}
	})
}

func TestRecordedSourceFollowsMovedCode(t *testing.T) {
	const added = 100
	for name, file := range map[string]string{
		"api-events/python-django": "errors/views.py", "api-events/ruby-rails": "app/controllers/articles_controller.rb",
		"api-events/go": "file-not-found/file-not-found.go", "raw-events/go-abs-path": "main.go",
		"raw-events/php-laravel": "routes/web.php", "raw-events/nextjs-turbopack": "app/api/error/route.ts",
	} {
		data, err := os.ReadFile(testenv.Payloads(t, "sentry", name+".json"))
		if err != nil {
			t.Fatal(err)
		}
		occurrence := mustParse(t, string(data))
		stack := occurrence.Stacks()[0]
		failing := stack[len(stack)-1]
		content := strings.Repeat("\n", added+failing.Source[0].Number-1)
		for _, line := range failing.Source {
			content += line.Text + "\n"
		}
		want := job.Site{Path: file, Line: failing.Line + added, Function: failing.Function, Drift: job.DriftMoved}
		if got := frames.NewMapper(framestest.Files{file: content}, frames.Mapping{}).Sites(occurrence); len(got) != 1 || got[0] != want {
			t.Errorf("%s: got %+v, want line %d, moved", name, got, want.Line)
		}
	}
}
