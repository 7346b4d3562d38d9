package night

import (
	"context"
	"fmt"
	"slices"

	"autofixd/internal/job"
)

// token marks the note of a finding.
func (w *watch) token(finding job.Finding) job.Key {
	return job.Key(fmt.Sprintf("merged/%d/%s", w.request.Number, finding))
}

// recallNotes reads what the issue says already, since the data folder may have been lost.
func (v *visit) recallNotes(ctx context.Context, w *watch) error {
	if w.fate.Recalled {
		return nil
	}
	keys, err := v.out.forge.CommentKeys(ctx, w.issue.Number)
	if err != nil {
		return err
	}
	for _, key := range keys {
		if w.fate.Has(job.CameBack) && key.SentryID() != "" {
			w.fate.Retried = append(w.fate.Retried, key)
		}
		for _, finding := range []job.Finding{job.Gone, job.CameBack, job.UnknownRelease, job.UnknownReturn, job.Deleted} {
			if key == w.token(finding) {
				w.fate.Findings = append(w.fate.Findings, finding)
			}
		}
	}
	w.fate.Recalled = true
	return v.saveFate(ctx, w.fate)
}

// reopen writes its note last. A note that is found thus proves that the issue was
// reopened, and that whoever has closed it since meant to.
func (v *visit) reopen(ctx context.Context, w *watch) error {
	if w.fate.Has(job.CameBack) {
		return v.saveFate(ctx, w.fate)
	}
	// A run may have been killed before it could save that.
	keys, err := v.out.forge.CommentKeys(ctx, w.issue.Number)
	if err != nil {
		return err
	}
	if !w.issue.Open && !slices.Contains(keys, w.token(job.CameBack)) {
		job.Recordf(ctx, job.EventStep, "Reopening the issue")
		if err := v.out.forge.Reopen(ctx, w.issue.Number); err != nil {
			return err
		}
		v.history.reopened(w.issue.Number)
	}
	return v.note(ctx, w, job.CameBack, v.project.Writer.CameBack(w.request.URL, w.fate.Back))
}

func (h *history) reopened(number int) {
	for key, issue := range h.issues {
		if issue.Number == number {
			issue.Open = true
			h.issues[key] = issue
		}
	}
}

// note says a finding once on the issue, and once in a summary.
func (v *visit) note(ctx context.Context, w *watch, finding job.Finding, body string) error {
	if w.fate.Has(finding) {
		return nil
	}
	if err := v.out.forge.Comment(ctx, w.issue.Number, w.token(finding), body); err != nil {
		return err
	}
	w.fate.Findings = append(w.fate.Findings, finding)
	return v.tell(ctx, w)
}

// tell adds the last finding to the summary.
func (v *visit) tell(ctx context.Context, w *watch) error {
	w.fate.ToldIn = v.record.ID
	v.summary.Aftermath = append(v.summary.Aftermath, job.Aftermath{
		Finding: w.fate.Findings[len(w.fate.Findings)-1], Title: w.request.Title, MergeRequestURL: w.request.URL, IssueURL: w.issue.URL,
	})
	return v.saveFate(ctx, w.fate)
}
