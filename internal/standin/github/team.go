package github

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"strings"
	"time"
)

// The team's user names. The bot and the colleague may write.
const (
	Owner     = "acme"
	Bot       = "bot"
	Colleague = "colleague"
	Stranger  = "stranger"
)

// Team is the people around one repository. They act through the API, and so
// do the same on a real Gitea.
type Team struct {
	// Repo is the address that git takes, and Path "owner/name".
	Repo, Path                      string
	Owner, Bot, Colleague, Stranger Person
}

// Person is a token for the API at Root.
type Person struct{ Root, Token string }

// Do sends a JSON form, and fails unless the request succeeds.
func (p Person) Do(method, path, form string) ([]byte, error) {
	request, err := http.NewRequest(method, p.Root+path, strings.NewReader(form))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	if p.Token != "" {
		request.Header.Set("Authorization", "Bearer "+p.Token)
	}
	response, err := (&http.Client{Timeout: time.Minute}).Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if response.StatusCode >= http.StatusMultipleChoices {
		return nil, fmt.Errorf("%s %s: %s: %s", method, path, response.Status, body)
	}
	return body, err
}

// In returns the API's path for something in the repository.
func (t Team) In(path string) string { return "/repos/" + t.Path + path }

// Clone is the repository's address with the owner's token in it.
func (t Team) Clone() string {
	return strings.Replace(t.Repo, "://", "://"+Owner+":"+t.Owner.Token+"@", 1)
}

// Push sends every branch of the repository in dir, as the owner.
func (t Team) Push(dir string) error {
	if output, err := exec.Command("git", "-C", dir, "-c", "credential.helper=", "push", "--all",
		t.Clone()).CombinedOutput(); err != nil {
		return fmt.Errorf("git push: %w: %s", err, output)
	}
	// Gitea learns in the background that a repository is no longer empty.
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(100 * time.Millisecond) {
		if _, err := t.Owner.Do(http.MethodGet, t.In("/pulls"), ""); err == nil || time.Now().After(deadline) {
			return err
		}
	}
}

// Seen is an issue, a pull request or a comment as a person sees it.
type Seen struct {
	Title, Body, State string
	Draft              bool
	Labels             []struct{ Name string }
	Reviewers          []struct{ Login string } `json:"requested_reviewers"`
}

// See reads an issue or a pull request, given as "/pulls/2".
func (t Team) See(path string) (Seen, error) { return see[Seen](t, path) }

// Comments reads those of an issue or a pull request.
func (t Team) Comments(number int) ([]Seen, error) {
	return t.seeAll(fmt.Sprintf("/issues/%d/comments", number))
}

// seeAll reads every page of the stand-in's, which are short. Gitea's comments come all at once.
func (t Team) seeAll(path string) (all []Seen, _ error) {
	for page := 1; ; page++ {
		more, err := see[[]Seen](t, fmt.Sprint(path, "?page=", page))
		all = append(all, more...)
		if err != nil || len(more) < largestPage || !strings.HasSuffix(t.Owner.Root, apiRoot) {
			return all, err
		}
	}
}

func see[T any](t Team, path string) (seen T, err error) {
	body, err := t.Owner.Do(http.MethodGet, t.In(path), "")
	if err == nil {
		err = json.Unmarshal(body, &seen)
	}
	return seen, err
}
