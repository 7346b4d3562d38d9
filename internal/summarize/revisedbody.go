package summarize

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"autofixd/internal/forge/marker"
	"autofixd/internal/job"
	"autofixd/internal/text/escape"
)

var fence = regexp.MustCompile("^ {0,3}(`{3,}|~{3,})")

func (w Writer) verdictOf(c *job.Case) (part page) {
	ruling := RulingOn(c)
	part.add(ruling.markdown())
	part.add(w.parts(ruling.Verdict)...)
	if c.StagingURL != "" {
		part.add("Try it on staging: " + escape.Link(c.StagingURL, c.StagingURL))
	}
	return part
}

func (w Writer) evidenceOf(c *job.Case) (part page) {
	part.section("Evidence", w.parts(RulingOn(c).Evidence)...)
	return part
}

// verdictKeys are the markers that change with the verdict. Two of them hold a digest
// of each block that a revision replaces, so that what a person has added or edited
// since is told from ours, with no data folder.
func verdictKeys(c *job.Case, verdict, evidence page) []marker.Key {
	keys := []marker.Key{partKey(marker.Verdict, verdict), partKey(marker.Evidence, evidence)}
	if c.Verdict.Outcome == job.Ready {
		keys = append(keys, marker.Ready.Key(c.Commit))
	}
	return keys
}

func partKey(kind marker.Kind, part page) marker.Key {
	var digests []string
	for _, block := range blocks(part.String()) {
		digests = append(digests, digest(block))
	}
	return kind.Key(strings.Join(digests, "."))
}

// digest passes over white space, which editors change.
func digest(block string) string {
	return fmt.Sprintf("%.4x", sha256.Sum256([]byte(strings.Join(strings.Fields(block), " "))))
}

// RevisedBody gives a merge request's description a revision's verdict and evidence.
func (w Writer) RevisedBody(c *job.Case, body string) string {
	c, body = w.shown(c), untick(strings.ReplaceAll(body, "\r\n", "\n"), c.Verdict)
	return w.fit(func(w Writer) page {
		verdict, evidence := w.verdictOf(c), w.evidenceOf(c)
		verdict.add("Revised in " + w.code(shortHash(c.Commit)) +
			". The comments say how; Cause, Change and the cost are of the first version.")
		keys := marker.Keys(body)
		text := replacePart(blocks(body), strings.Split(marker.Verdict.In(keys...), "."), verdict, 0)
		closing := slices.IndexFunc(text, func(block string) bool {
			return strings.HasPrefix(block, "Closes #") || len(marker.Keys(block)) > 0
		})
		text = replacePart(text, strings.Split(marker.Evidence.In(keys...), "."), evidence, max(closing, len(verdict)))
		if toDo := w.beforeDeploy(c); !strings.Contains(body, toDo.String()) {
			text = slices.Concat(toDo, text)
		}
		stale := slices.Concat(marker.Ready.Keys(keys), marker.Verdict.Keys(keys), marker.Evidence.Keys(keys))
		return page{marker.Replace(text.String(), stale, verdictKeys(c, verdict, evidence)...)}
	})
}

// replacePart takes out the blocks with those digests, and puts fresh where the
// first of them stood, or else at fallback.
func replacePart(text page, digests []string, fresh page, fallback int) page {
	var kept page
	at := -1
	for _, block := range text {
		i := slices.Index(digests, digest(block))
		if i < 0 {
			kept = append(kept, block)
			continue
		}
		digests = slices.Delete(digests, i, i+1)
		if at < 0 {
			at = len(kept)
		}
	}
	if at < 0 {
		at = min(fallback, len(kept))
	}
	return slices.Insert(kept, at, fresh...)
}

// blocks cuts Markdown at its empty lines, but never inside a fence or a fold,
// so that taking a block out cannot turn code into text that the forge acts on.
func blocks(text string) (found page) {
	var block strings.Builder
	open, folds := "", 0
	for line := range strings.Lines(text) {
		bare := strings.TrimSpace(line)
		switch mark := fence.FindStringSubmatch(line); {
		case open != "":
			if mark != nil && bare == mark[1] && strings.HasPrefix(bare, open) {
				open = ""
			}
		// With more backticks on its line, it starts a code span.
		case mark != nil && (mark[1][0] == '~' || !strings.Contains(line[len(mark[0]):], "`")):
			open = mark[1]
		case bare == "" && folds <= 0:
			found.add(block.String())
			block.Reset()
			continue
		case strings.HasPrefix(bare, "<") || folds > 0:
			folds = max(folds+strings.Count(bare, "<details")-strings.Count(bare, "</details>"), 0)
		}
		block.WriteString(line)
	}
	found.add(block.String())
	return found
}
