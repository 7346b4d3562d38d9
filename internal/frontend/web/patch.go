package web

import (
	"io"
	"mime"
	"net/http"
	"os"
	"path/filepath"
	"slices"

	"autofixd/internal/job"
	"autofixd/internal/state"
	"autofixd/internal/system/disk"
)

// patchName is the path of a case's patch inside its run's folder, or empty.
func patchName(run state.Run, c job.Case) string {
	if name, inside := disk.Below(run.Dir, c.PatchPath); inside {
		return name
	}
	return ""
}

// patch sends an attempt's patch. The request names the attempt, never a file.
func (s Site) patch(w http.ResponseWriter, r *http.Request) {
	name, content, err := s.readPatch(r)
	if err != nil {
		s.fail(w, err)
		return
	}
	w.Header().Set("Content-Type", "text/x-diff; charset=utf-8")
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{
		"filename": filepath.Base(name),
	}))
	_, _ = io.WriteString(w, s.Scrubber.Hide(string(content)))
}

func (s Site) readPatch(r *http.Request) (name string, content []byte, err error) {
	run, err := s.findRun(r)
	if err != nil {
		return "", nil, err
	}
	viewer, err := s.newViewer(r.Context())
	if err != nil {
		return "", nil, err
	}
	cases, err := viewer.cases(r.Context(), run)
	if err != nil {
		return "", nil, err
	}
	missing := refusal{http.StatusNotFound, "The run's folder has no such patch."}
	found := slices.IndexFunc(cases, func(c job.Case) bool {
		return c.Project == r.FormValue("project") && c.Task.Name == r.FormValue("task") && patchName(run, c) != ""
	})
	if found < 0 {
		return "", nil, missing
	}
	folder, err := os.OpenRoot(run.Dir)
	if err != nil {
		return "", nil, missing
	}
	defer folder.Close()
	name = patchName(run, cases[found])
	if content, err = folder.ReadFile(name); err != nil {
		return "", nil, missing
	}
	return name, content, nil
}
