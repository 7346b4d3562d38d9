// Package bugsink runs a real Bugsink on loopback, for tests.
package bugsink

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"autofixd/internal/standin/loopback"
	"autofixd/internal/testenv/must"
)

const settings = `from bugsink.settings.default import *
SECRET_KEY = "a-key-for-tests-" * 4
ALLOWED_HOSTS = ["127.0.0.1"]
SNAPPEA = {"TASK_ALWAYS_EAGER": True}
EMAIL_BACKEND = "bugsink.email_backends.QuietConsoleEmailBackend"
BUGSINK = {"BASE_URL": %q, "PHONEHOME": False, "INGEST_STORE_BASE_DIR": %q}
`

// serve makes the database and the accounts in the process that then serves them, since Django is slow to start.
// A page holds few items, so that every test turns pages.
const serve = `import socketserver, sys, django
from wsgiref.simple_server import WSGIServer, make_server
django.setup()
from django.core.management import call_command
call_command("migrate", verbosity=0)
from bsmain.models import AuthToken
from projects.models import Project
from teams.models import Team
from issues.api_views import IssuesCursorPagination
from bugsink.wsgi import application
IssuesCursorPagination.page_size = 2
team = Team.objects.create(name="acme")
for number, name in enumerate(["shop", "other"], 1):
    Project.objects.create(id=number, team=team, name=name, slug=name, sentry_key=sys.argv[2])
AuthToken.create_full_access(token=sys.argv[3])
AuthToken.objects.create(token=sys.argv[4], projects_read=True, issues_read=True, events_read=True, issues_comment=True)
class Server(socketserver.ThreadingMixIn, WSGIServer): pass
make_server("127.0.0.1", int(sys.argv[1]), application, Server).serve_forever()
`

const (
	// Token has only the rights that the manual asks for.
	Token      = "0123456789abcdef0123456789abcdef01234567"
	ownerToken = "ffffffffffffffffffffffffffffffffffffffff"
	publicKey  = "00000000000000000000000000000001"
)

// Server has the projects shop and other, with the ids 1 and 2.
type Server struct {
	URL string
	// Python has Sentry's SDK.
	Python string
}

// Start returns once the server answers. It ends with the test.
func Start(t testing.TB) Server {
	t.Helper()
	installed, dir, port := loopback.Installed(t, "AUTOFIXD_TEST_BUGSINK"), t.TempDir(), loopback.FreePort()
	s := Server{URL: loopback.Local(port), Python: filepath.Join(installed, "bin", "python")}
	must.Do(os.WriteFile(filepath.Join(dir, "conf.py"), fmt.Appendf(nil, settings, s.URL, filepath.Join(dir, "in")), 0o600))
	command := exec.Command(s.Python, "-c", serve, fmt.Sprint(port), publicKey, ownerToken, Token)
	command.Dir, command.Env = dir, []string{"DJANGO_SETTINGS_MODULE=conf", "HOME=" + dir, "TMPDIR=" + dir}
	loopback.Serve(t, command, s.URL+"/health/ready")
	return s
}

// DSN is where a project's SDK sends its events.
func (s Server) DSN(project int) string {
	return fmt.Sprint(strings.Replace(s.URL, "://", "://"+publicKey+"@", 1), "/", project)
}

// Send has a project take an event, as an SDK would send it.
func (s Server) Send(project int, event string) {
	s.do(http.MethodPost, fmt.Sprintf("/api/%d/store/?sentry_key=%s", project, publicKey), event)
}

// Do calls the API as the server's owner.
func (s Server) Do(method, path string) string { return s.do(method, "/api/canonical/0"+path, "") }

func (s Server) do(method, path, body string) string {
	request := must.Get(http.NewRequest(method, s.URL+path, strings.NewReader(body)))
	request.Header.Set("Authorization", "Bearer "+ownerToken)
	request.Header.Set("Content-Type", "application/json")
	reply, err := http.DefaultClient.Do(request)
	must.Do(err)
	defer reply.Body.Close()
	answer := string(must.Get(io.ReadAll(reply.Body)))
	if reply.StatusCode >= http.StatusMultipleChoices {
		panic(fmt.Sprintf("%s %s: %s: %s", method, path, reply.Status, answer))
	}
	return answer
}
