package hub

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"autofixd/internal/forge"
	"autofixd/internal/job"
	"autofixd/internal/system/remote"
	"autofixd/internal/text/clip"
)

const (
	messageLimit      = 300
	cloudflareTimeout = 524
)

// refusal is an error reply. It is in the chain of the Problem that describes it.
type refusal struct {
	status int
	words  string
}

func (r refusal) Error() string {
	return fmt.Sprintf("HTTP %d: %s", r.status, cmp.Or(clip.Line(r.words, messageLimit), http.StatusText(r.status)))
}

func (r refusal) says(phrase string) bool { return strings.Contains(strings.ToLower(r.words), phrase) }

func refusedWith(err error, statuses ...int) bool {
	said, ok := errors.AsType[refusal](err)
	return ok && slices.Contains(statuses, said.status)
}

func refusedSaying(err error, phrase string) bool {
	said, ok := errors.AsType[refusal](err)
	return ok && said.says(phrase)
}

// explanation is empty for a proxy's page.
func explanation(body []byte) string {
	var said struct {
		Message string `json:"message"`
		Errors  []struct{ Message, Field, Code string }
	}
	_ = json.Unmarshal(body, &said)
	words := said.Message
	for _, detail := range said.Errors {
		if text := cmp.Or(detail.Message, strings.TrimSpace(detail.Field+" "+detail.Code)); text != "" {
			words += ": " + text
		}
	}
	return words
}

func (f *Forge) refused(action string, response *http.Response, body []byte) error {
	// A server may echo the token.
	said := refusal{
		response.StatusCode,
		strings.ReplaceAll(explanation(body), f.settings.Token.Reveal(), fmt.Sprint(f.settings.Token)),
	}
	status := said.status
	problem := &job.Problem{
		Err: said, Cause: fmt.Sprintf("%s refused to %s for %s (%v)", f.service, action, f.path, said),
	}
	switch {
	case status == http.StatusUnauthorized:
		problem.Kind, problem.Remedy = job.Refused, f.tokenRemedy()
		problem.Cause = fmt.Sprintf("%s at %s does not accept %s: it is wrong, expired or revoked (%v)", f.service,
			f.root, f.tokenName(), said)
	case status == http.StatusTooManyRequests, said.says("rate limit"), said.says("submitted too quickly"):
		problem.Kind, problem.Remedy = job.Transient, "That is its rate limit; the next run tries again."
		return remote.After(askedPause(response.Header), problem)
	case said.says("not accessible by"), said.says("required scope"):
		problem.Kind, problem.Remedy = job.Refused, f.tokenRemedy()
		problem.Cause = fmt.Sprintf("%s lacks the right to %s for %s (%v)", f.tokenName(), action, f.path, said)
	case said.says("saml"):
		problem.Kind, problem.Remedy = job.Refused, "Authorise the token for the organisation's single sign-on."
	case said.says(" locked"):
		problem.Remedy = "Unlock the conversation."
	case status == http.StatusForbidden, status == http.StatusLocked:
		problem.Kind = job.Refused
		problem.Remedy = "Check that the token's account has write access, " +
			"and that the repository is not archived and has issues and pull requests turned on."
	case status == http.StatusNotFound, status == http.StatusGone:
		problem.Remedy = "Check whether it was deleted or moved."
	// GitHub also answers 502 when it gives up waiting for its own work.
	case status == http.StatusGatewayTimeout, status == http.StatusBadGateway, status == cloudflareTimeout:
		problem.Kind, problem.Remedy, problem.Err = job.Transient, "The next run tries again.", errors.Join(said,
			forge.ErrMayLand)
	// After a duplicate the next look finds it, and a branch can be unknown for a moment after its push.
	case status >= http.StatusInternalServerError, status == http.StatusRequestTimeout, status == http.StatusConflict,
		said.says("pull request already exists"), said.says("head invalid"):
		problem.Kind, problem.Remedy = job.Transient, "The next run tries again."
	default:
		problem.Remedy = "Correct what " + f.service + " names, in the config or in the repository's settings."
	}
	return problem
}

// askedPause reads the hourly limit's end only if that limit is used up, since
// every reply has it. For its other limits GitHub asks for a minute.
func askedPause(header http.Header) time.Duration {
	var resets []string
	if header.Get("X-RateLimit-Remaining") == "0" {
		resets = append(resets, "X-RateLimit-Reset")
	}
	return cmp.Or(remote.AskedPause(header, forge.ServerTime(header), resets...), time.Minute)
}

func (f *Forge) redirected(response *http.Response) error {
	if to, err := response.Location(); err == nil && strings.HasPrefix(to.String(), f.root+"/repo") {
		return &job.Problem{
			Kind: job.Refused, Cause: f.path + " has been renamed or moved", Remedy: "Set repo to its new address.",
		}
	}
	return remote.Redirected(f.service, f.settings.AddressSetting(), response)
}

func (f *Forge) notTheAPI() error {
	return &job.Problem{Kind: job.Refused,
		Cause:  fmt.Sprintf("%s does not answer as %s's API does", f.root, f.service),
		Remedy: "Check repo and forge in the config. If the API is at another address, set forge_url to that."}
}
