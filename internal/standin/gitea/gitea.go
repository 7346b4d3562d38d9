// Package gitea runs a real Gitea server on loopback, for tests.
package gitea

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	_ "modernc.org/sqlite"

	"autofixd/internal/standin/github"
)

// Variable names the program, which .ci/gitea installs.
const Variable = "AUTOFIXD_TEST_GITEA"

const (
	password = "a-password-for-tests"
	nobody   = 65534
	patience = 3 * time.Minute
)

// A page holds few items, so that every test turns pages.
const settings = `WORK_PATH = %[1]s
RUN_USER = %[3]s
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %[2]d
ROOT_URL = http://127.0.0.1:%[2]d/
DISABLE_SSH = true
OFFLINE_MODE = true
LFS_START_SERVER = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 60000
[security]
INSTALL_LOCK = true
[api]
MAX_RESPONSE_ITEMS = 2
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
[log]
LEVEL = Warn
`

// Server is a running Gitea with the accounts of a github.Team.
type Server struct {
	url, dir string
	team     github.Team
	process  *exec.Cmd
	input    io.Closer
	repos    atomic.Int32
}

// Start returns once the server answers. The caller must Stop it.
func Start(program string) (_ *Server, err error) {
	s := &Server{}
	if s.dir, err = os.MkdirTemp("", "autofixd-gitea-"); err != nil {
		return nil, err
	}
	if err := s.start(program); err != nil {
		log, _ := os.ReadFile(filepath.Join(s.dir, "log"))
		s.Stop()
		return nil, fmt.Errorf("starting Gitea: %w\n%s", err, log)
	}
	return s, nil
}

func (s *Server) start(program string) error {
	account, err := user.Current()
	if err != nil {
		return err
	}
	name, attributes := account.Username, &syscall.SysProcAttr{}
	if os.Getuid() == 0 {
		// Gitea is not meant for root
		name, attributes.Credential = "nobody", &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	s.url = "http://" + listener.Addr().String()
	config := filepath.Join(s.dir, "app.ini")
	err = os.WriteFile(config, fmt.Appendf(nil, settings, s.dir, listener.Addr().(*net.TCPAddr).Port, name), 0o600)
	if attributes.Credential != nil {
		err = errors.Join(err, os.Chown(s.dir, nobody, nobody), os.Chown(config, nobody, nobody))
	}
	log, logErr := os.Create(filepath.Join(s.dir, "log"))
	if logErr != nil {
		return logErr
	}
	defer log.Close()
	command := func(args ...string) *exec.Cmd {
		c := exec.Command(program, append([]string{"--config", config}, args...)...)
		c.Dir, c.SysProcAttr, c.Stdout, c.Stderr = s.dir, attributes, log, log
		c.Env = []string{"HOME=" + s.dir, "USER=" + name, "PATH=" + filepath.Dir(program) + ":/usr/bin:/bin"}
		return c
	}
	err = errors.Join(err, command("migrate").Run(),
		command("admin", "user", "create", "--admin", "--username", github.Owner,
			"--password", password, "--email", "owner@example.invalid", "--must-change-password=false").Run(),
		listener.Close())
	if err != nil {
		return err
	}
	// The shell ends the server when its input closes, and so also after a test's panic.
	s.process = command("web")
	s.process.Path, s.process.Args = "/bin/sh", append([]string{"sh", "-c", `"$@" & read -r _; kill -9 $!; wait`,
		"sh"}, s.process.Args...)
	if s.input, err = s.process.StdinPipe(); err != nil {
		return err
	}
	if err := s.process.Start(); err != nil {
		return err
	}
	for deadline := time.Now().Add(patience); ; time.Sleep(200 * time.Millisecond) {
		s.team.Owner, err = s.SignIn(github.Owner, "all")
		if err == nil {
			return s.addPeople()
		}
		if time.Now().After(deadline) {
			return err
		}
	}
}

func (s *Server) addPeople() (err error) {
	for name, person := range map[string]*github.Person{
		github.Bot: &s.team.Bot, github.Colleague: &s.team.Colleague, github.Stranger: &s.team.Stranger,
	} {
		form := fmt.Sprintf(
			`{"username":%q,"email":"%[1]s@example.invalid","password":%q,"must_change_password":false}`,
			name, password)
		if _, err := s.team.Owner.Do(http.MethodPost, "/admin/users", form); err != nil {
			return err
		}
		if *person, err = s.SignIn(name, "write:repository", "write:issue", "read:user"); err != nil {
			return err
		}
	}
	return nil
}

// SignIn makes a token with those scopes for one of the team.
func (s *Server) SignIn(name string, scopes ...string) (github.Person, error) {
	root := s.url + "/api/v1"
	withPassword := github.Person{Root: strings.Replace(root, "://", "://"+name+":"+password+"@", 1)}
	reply, err := withPassword.Do(http.MethodPost, "/users/"+name+"/tokens",
		fmt.Sprintf(`{"name":"%d","scopes":["%s"]}`, time.Now().UnixNano(), strings.Join(scopes, `","`)))
	if err != nil {
		return github.Person{}, err
	}
	var token struct{ Sha1 string }
	err = json.Unmarshal(reply, &token)
	return github.Person{Root: root, Token: token.Sha1}, err
}

// AddSigningKey gives an account a public SSH key, and marks it as verified, which only Gitea's pages can do.
func (s *Server) AddSigningKey(name, key string) error {
	form := fmt.Sprintf(`{"title":"signing","key":%q}`, key)
	if _, err := s.team.Owner.Do(http.MethodPost, "/admin/users/"+name+"/keys", form); err != nil {
		return err
	}
	db, err := sql.Open("sqlite", filepath.Join(s.dir, "data", "gitea.db")+"?_pragma=busy_timeout(60000)")
	if err != nil {
		return err
	}
	_, err = db.Exec(`UPDATE public_key SET verified = TRUE`)
	return errors.Join(err, db.Close())
}

// AddRepository makes an empty private repository, to which the bot and the colleague may write.
func (s *Server) AddRepository() (github.Team, error) {
	team, name := s.team, fmt.Sprint("shop-", s.repos.Add(1))
	team.Path = github.Owner + "/" + name
	team.Repo = s.url + "/" + team.Path + ".git"
	_, err := team.Owner.Do(http.MethodPost, "/user/repos",
		fmt.Sprintf(`{"name":%q,"private":true,"default_branch":"main"}`, name))
	for _, writer := range []string{github.Bot, github.Colleague} {
		_, addErr := team.Owner.Do(http.MethodPut, team.In("/collaborators/"+writer), `{"permission":"write"}`)
		err = errors.Join(err, addErr)
	}
	return team, err
}

// Stop ends the server and removes its files.
func (s *Server) Stop() {
	if s.input != nil {
		_ = s.input.Close()
		_ = s.process.Wait()
	}
	_ = os.RemoveAll(s.dir)
}
