package installed

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"autofixd/internal/job"
	"autofixd/internal/run/progress"
	"autofixd/internal/system/disk"
)

// editable is a Python package that is installed as a pointer to the checkout.
type editable struct {
	name string
	// folders are where its pointers lead once they are relocated, and imports the
	// folders to put on Python's path for the same effect.
	folders, imports []string
}

// editablesIn finds the checkout's editable installs in site-packages folders.
func (d *Dependencies) editablesIn(sites []string) []editable {
	var found []editable
	for _, site := range sites {
		records, _ := fs.Glob(os.DirFS(site), "*.dist-info/direct_url.json")
		for _, record := range records {
			info := filepath.Join(site, filepath.Dir(record))
			if d.isOfCheckout(editableSource(filepath.Join(site, record))) {
				name, _, _ := strings.Cut(filepath.Base(info), "-")
				found = append(found, d.readPointers(name, site, topLevelFiles(info)))
			}
		}
		// `setup.py develop` leaves these.
		links, _ := fs.Glob(os.DirFS(site), "*.egg-link")
		for _, link := range links {
			text, _ := readScript(filepath.Join(site, link))
			if source, _, _ := strings.Cut(text, "\n"); d.isOfCheckout(source) {
				found = append(found, d.readPointers(strings.TrimSuffix(link, ".egg-link"), site, []string{link}))
			}
		}
	}
	return found
}

func (d *Dependencies) isOfCheckout(source string) bool {
	resolved := disk.RealPath(source)
	return filepath.IsAbs(source) && d.relocate(resolved) != resolved
}

// editableSource reads the record that every installer writes (PEP 610).
func editableSource(record string) string {
	var direct struct {
		URL string
		Dir struct{ Editable bool } `json:"dir_info"`
	}
	text, _ := readScript(record)
	if json.Unmarshal([]byte(text), &direct) != nil || !direct.Dir.Editable {
		return ""
	}
	source, err := url.Parse(direct.URL)
	if err != nil {
		return ""
	}
	return source.Path
}

// topLevelFiles lists what a package put directly into site-packages.
func topLevelFiles(info string) []string {
	record, _ := readScript(filepath.Join(info, "RECORD"))
	var names []string
	for line := range strings.Lines(record) {
		if name, _, _ := strings.Cut(line, ","); !strings.Contains(name, "/") {
			names = append(names, name)
		}
	}
	return names
}

// readPointers reads path files, which name folders to import from, and import
// hooks, which name the packages themselves.
func (d *Dependencies) readPointers(name, site string, files []string) editable {
	found := editable{name: name}
	inCopy := regexp.MustCompile(regexp.QuoteMeta(d.place.Repo) + `[^'"\r\n]*`)
	for _, file := range files {
		text, _ := readScript(filepath.Join(site, file))
		for _, folder := range inCopy.FindAllString(d.relocate(text), -1) {
			found.folders = append(found.folders, folder)
			if filepath.Ext(file) == ".py" {
				folder = filepath.Dir(strings.TrimSuffix(folder, "/__init__.py"))
			}
			found.imports = append(found.imports, folder)
		}
	}
	return found
}

// putEditablesFirst serves where there is no virtual environment to rebuild:
// PYTHONPATH comes before every install.
func (d *Dependencies) putEditablesFirst() {
	var imports []string
	for _, each := range d.python.editables {
		imports = append(imports, each.imports...)
	}
	if len(imports) > 0 {
		d.Env = append(d.Env, "PYTHONPATH="+strings.Join(slices.Compact(imports), ":"))
	}
}

// checkEditables objects to each install that does not lead to the copy's own files.
func (d *Dependencies) checkEditables(ctx context.Context) {
	missing := func(folder string) bool {
		_, asFolder := os.Stat(folder)
		_, asModule := os.Stat(folder + ".py")
		return asFolder != nil && asModule != nil
	}
	for _, each := range d.python.editables {
		if len(each.folders) > 0 && !slices.ContainsFunc(each.folders, missing) {
			progress.Recordf(ctx, progress.Info, "the editable install of %s is pointed at the copy", each.name)
			continue
		}
		reason := job.Reason{Code: job.EditableInstall, Text: fmt.Sprintf(
			"The editable install of %s could not be pointed at the copy, "+
				"so the tests may not have run the changed code. "+
				"Install it with a plain `pip install -e`, from the checkout's real path.", each.name)}
		progress.Recordf(ctx, progress.Warning,
			"the editable install of %s cannot be pointed at the copy, so no fix will be proven", each.name)
		d.Objections = append(d.Objections, reason)
	}
}
