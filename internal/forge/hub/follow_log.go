package hub

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"autofixd/internal/forge"
	"autofixd/internal/job"
	"autofixd/internal/system/remote"
)

const (
	erasedLog = "The log has been erased."
	// logWindow leaves room for the time stamps and the cleaning up, which are then cut.
	logWindow = 4 * forge.LogLimit
)

var (
	timeStamps    = regexp.MustCompile(`(?m)^\x{FEFF}?\d{4}-\d\d-\d\dT[\d:.]+Z `)
	upToLastError = regexp.MustCompile(`(?s)^.*##\[error\][^\n]*\n?`)
)

// Log implements forge.Follower.
func (f *Forge) Log(ctx context.Context, failed forge.FailedJob) (log string, err error) {
	log = strings.TrimPrefix(failed.ID, checkSays)
	if number, logged := strings.CutPrefix(failed.ID, loggedJob); logged {
		log, err = remote.Retry(ctx, f.settings.Retry, func() (string, error) { return f.jobLog(ctx, number) })
	}
	return strings.ToValidUTF8(log[max(len(log)-forge.LogLimit, 0):], ""), err
}

// jobLog asks anew for the log's address each time, since one is good for a minute.
func (f *Forge) jobLog(ctx context.Context, number string) (string, error) {
	c := f.get("read a job's log", "/actions/jobs/"+url.PathEscape(number)+"/logs", nil)
	c.pointsAway = true
	answer, err := f.send(ctx, c)
	if refusedWith(err, http.StatusNotFound, http.StatusGone) {
		return erasedLog, nil
	}
	if err != nil {
		return "", err
	}
	log, err := f.download(ctx, answer.header.Get("Location"))
	if failing := upToLastError.FindString(log); failing != "" {
		log = failing
	}
	return timeStamps.ReplaceAllString(log, ""), err
}

// download sends no token. The address is signed, so messages name only its host.
func (f *Forge) download(ctx context.Context, address string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil || request.URL.Scheme != "https" && !strings.HasPrefix(f.root, request.URL.Scheme+"://") {
		return "", f.notTheAPI()
	}
	response, err := f.client.Do(request)
	if err != nil {
		return "", remote.Unreachable(f.service+"'s store of logs", request.URL.Host, f.settings.AddressSetting(), err)
	}
	defer response.Body.Close()
	var end logEnd
	switch response.StatusCode {
	case http.StatusNotFound, http.StatusGone:
		return erasedLog, nil
	case http.StatusOK:
		_, err = io.Copy(&end, response.Body)
		if err == nil {
			return string(end), nil
		}
	default:
		err = refusal{status: response.StatusCode}
	}
	return "", &job.Problem{Kind: job.Transient, Err: err,
		Cause:  fmt.Sprintf("cannot read a job's log from %s (%v)", request.URL.Host, err),
		Remedy: "The next run tries again."}
}

// logEnd keeps the last logWindow bytes that are written to it.
type logEnd []byte

func (e *logEnd) Write(p []byte) (int, error) {
	all := append(*e, p...)
	*e = all[max(len(all)-logWindow, 0):]
	return len(p), nil
}
