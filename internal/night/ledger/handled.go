package ledger

import (
	"slices"

	"autofixd/internal/forge"
	"autofixd/internal/forge/marker"
	"autofixd/internal/job"
)

// EarlierWork is why an error is not taken up, and where to look.
type EarlierWork struct {
	Reason                    job.Reason
	IssueURL, MergeRequestURL string
}

func (l *Ledger) earlier(key marker.Key, code job.ReasonCode, text string) *EarlierWork {
	reason := job.Reason{Code: code, Text: text + " `run --issue ID --force` tries it again."}
	return &EarlierWork{reason, l.issues[key].URL, l.mergeRequests[key].URL}
}

// Handled returns nil unless an error has had its issue or merge request.
func (l *Ledger) Handled(key marker.Key) *EarlierWork {
	request, proposed := l.mergeRequests[key]
	_, filed := l.issues[key]
	switch {
	case l.CameBack(key) != nil:
		return nil
	case proposed && request.Withdrawn():
		return l.earlier(key, job.AlreadyHandled, "Its merge request was closed because the base passes its test.")
	case proposed && request.State == forge.Closed:
		return l.earlier(key, job.Declined, "A person closed its merge request.")
	case proposed:
		return l.earlier(key, job.AlreadyHandled, "It already has a merge request.")
	case filed && !l.AwaitsMergeRequest(key):
		return l.earlier(key, job.AlreadyHandled, "It already has an issue.")
	case slices.ContainsFunc(l.casesByKey[key], published):
		return l.earlier(key, job.AlreadyHandled, "An earlier run handled it.")
	}
	return nil
}

// HandledOn is the earlier work on an error whose fix is found on a branch.
func (l *Ledger) HandledOn(branch string, key marker.Key) *EarlierWork {
	return l.earlier(key, job.AlreadyHandled, "The branch "+branch+" already holds a fix for it.")
}

// AwaitsMergeRequest reports whether an open issue is owed a merge request.
func (l *Ledger) AwaitsMergeRequest(key marker.Key) bool {
	_, proposed := l.mergeRequests[key]
	issue := l.issues[key]
	return l.CameBack(key) != nil || !proposed && issue.Open && slices.Contains(issue.Keys, marker.Fix.Key(string(key)))
}

// NeverProposed reports whether a pushed fix of an error is known to have had no merge request.
func (l *Ledger) NeverProposed(key marker.Key) bool {
	return l.AwaitsMergeRequest(key) || l.Handled(key) == nil && !l.record.InDataFolder
}

// SameCause returns nil unless another error with the task's cause is in people's
// hands. A cause that was merged or dismissed and is back needs a new look.
func (l *Ledger) SameCause(task job.Task) *EarlierWork {
	cause := task.Cause()
	request, proposed := l.mergeRequests[cause]
	onlyFiled := !proposed && l.issues[cause].Open && !l.AwaitsMergeRequest(task.Error.Key)
	switch {
	case cause == "":
		return nil
	case slices.ContainsFunc(l.Unfinished(), func(c *job.Case) bool { return c.Task.Cause() == cause }):
		return l.earlier(cause, job.SameCause, "The fix for an error with the same cause is waiting to be published.")
	case proposed && request.State == forge.Closed && !request.Withdrawn():
		return l.earlier(cause, job.Declined, "A person closed the merge request for an error with the same cause.")
	case proposed && request.State == forge.Opened, onlyFiled:
		return l.earlier(cause, job.SameCause, "An error of the same type at the same place is already open.")
	}
	return nil
}

// CameBack returns the event that got past an error's last fix, if it is owed
// another attempt. Closing its issue says that it is not.
func (l *Ledger) CameBack(key marker.Key) *job.Sighting {
	request := l.mergeRequests[key]
	resolution := l.resolutions[request.URL]
	event, back := resolution.Recurrence(key)
	retried := slices.Contains(resolution.Retried, key) ||
		slices.ContainsFunc(l.casesByKey[key], func(c *job.Case) bool {
			return published(c) && c.Opened.After(resolution.Merged)
		})
	issue, filed := l.issues[key]
	if !back || request.State != forge.Merged || filed && !issue.Open || retried {
		return nil
	}
	return &event
}

func published(c *job.Case) bool { return c.Phase == job.PhasePublished }
