package gitlab

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"

	api "gitlab.com/gitlab-org/api/client-go/v3"

	"autofixd/internal/forge"
	"autofixd/internal/job"
	"autofixd/internal/system/remote"
	"autofixd/internal/text/clip"
)

const (
	messageLimit      = 300
	cloudflareTimeout = 524
)

// refusal is the body of an error reply. Message is a string, a list, or lists by field.
type refusal struct {
	Message     json.RawMessage `json:"message"`
	Code        string          `json:"error"`
	Description string          `json:"error_description"`
	Captcha     bool            `json:"needs_captcha_response"`
}

func (r refusal) String() string {
	return clip.Line(cmp.Or(r.Description, r.Code, string(bytes.Trim(r.Message, `"`))), messageLimit)
}

// lacksBranch is what GitLab says for some seconds after the branch was pushed.
func (r refusal) lacksBranch() bool {
	var fields struct {
		SourceBranch json.RawMessage `json:"source_branch"`
	}
	return json.Unmarshal(r.Message, &fields) == nil && bytes.Contains(fields.SourceBranch, []byte("does not exist"))
}

// problem describes a failed request.
func (f *Forge) problem(action string, response *api.Response, err error) error {
	if problem, ok := errors.AsType[*job.Problem](err); ok {
		return problem
	}
	switch {
	case response == nil:
		return remote.Unreachable(service, f.server, f.settings.AddressSetting(), err)
	case response.StatusCode >= http.StatusBadRequest:
		return f.refused(action, response.Response, err)
	case response.StatusCode >= http.StatusMultipleChoices:
		return remote.Redirected(service, f.settings.AddressSetting(), response.Response)
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return &job.Problem{
			Kind: job.Transient, Err: err, Cause: "the reply from GitLab broke off",
			Remedy: "The next run tries again.",
		}
	}
	return f.notGitLab()
}

func (f *Forge) refused(action string, response *http.Response, err error) error {
	var said refusal
	if reply, ok := errors.AsType[*api.ErrorResponse](err); ok {
		_ = json.Unmarshal(reply.Body, &said) // a proxy's page leaves only the status
	}
	status := response.StatusCode
	answer := fmt.Sprintf("HTTP %d: %s", status, cmp.Or(said.String(), http.StatusText(status)))
	problem := &job.Problem{Err: err, Cause: fmt.Sprintf("GitLab refused to %s for %s (%s)", action, f.path, answer)}
	switch {
	case status == http.StatusUnauthorized:
		problem.Kind, problem.Remedy = job.Refused, f.tokenRemedy()
		problem.Cause = fmt.Sprintf("GitLab at %s does not accept %s: it is wrong, expired or revoked (%s)", f.server,
			f.tokenName(), answer)
	case said.Code == "insufficient_scope":
		problem.Kind, problem.Remedy = job.Refused, f.tokenRemedy()
		problem.Cause = fmt.Sprintf("%s lacks the scope to %s for %s", f.tokenName(), action, f.path)
	case said.Captcha:
		problem.Remedy = "GitLab takes the text for spam. Ask its admin to trust the token's account."
	case status == http.StatusForbidden:
		problem.Kind = job.Refused
		problem.Remedy = "Check that the token's account has the Developer role, " +
			"and that the project is not archived and has issues and merge requests turned on."
	case status == http.StatusNotFound:
		problem.Remedy = "Check whether it was deleted or moved."
	case status == http.StatusTooManyRequests:
		problem.Kind, problem.Remedy = job.Transient, "That is its rate limit; the next run tries again."
		return remote.After(remote.AskedPause(response.Header, forge.ServerTime(response.Header), "RateLimit-Reset"),
			problem)
	case status == http.StatusGatewayTimeout, status == cloudflareTimeout:
		problem.Kind, problem.Remedy, problem.Err = job.Transient, "The next run tries again.", errors.Join(err,
			forge.ErrMayLand)
	case status >= http.StatusInternalServerError, status == http.StatusRequestTimeout,
		status == http.StatusConflict, said.lacksBranch():
		problem.Kind, problem.Remedy = job.Transient, "The next run tries again."
	default:
		problem.Remedy = "Correct what GitLab names, in the config or in the project's settings."
	}
	return problem
}

func (f *Forge) notGitLab() error {
	return &job.Problem{Kind: job.Refused,
		Cause: f.server + "/api/v4 does not answer as GitLab's API does",
		Remedy: "Check repo and forge in the config. If GitLab is under a path, such as https://example.com/gitlab, " +
			"set forge_url to that."}
}

func (f *Forge) tokenName() string { return f.settings.TokenName(service) }

func (f *Forge) tokenRemedy() string {
	scopes := "api and write_repository"
	if f.settings.ReadOnly {
		scopes = "read_api and read_repository"
	}
	return fmt.Sprintf("Set %s to an access token with the Developer role and the scopes %s.", f.tokenName(), scopes)
}
