package frames

import (
	"encoding/base64"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"

	"autofixd/internal/job"
	"autofixd/internal/source/crash"
	"autofixd/internal/system/disk"
)

const (
	maxWalked    = 300_000
	maxBuiltFile = 64 << 20
	// maxScripts bounds the scripts of one event, and maxNamesakes the files that are tried for each.
	maxScripts   = 20
	maxNamesakes = 5
)

// SitesIn is Sites with the help of the source maps in dir, a copy of the tree that
// has been built. It is nil if no map there fits the event.
func (m *Mapper) SitesIn(dir string, occurrence *crash.Occurrence) []job.Site {
	scripts := m.builtScripts(occurrence)
	if len(scripts) == 0 {
		return nil
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil
	}
	defer root.Close()
	b := build{search: m.newSearch(), root: root}
	namesakes := b.namesakes(scripts)
	known := map[position]job.Site{}
	for _, calls := range scripts {
		b.resolve(calls, namesakes, known)
	}
	if len(known) == 0 {
		return nil
	}
	return m.newSearch().sites(occurrence, known)
}

// builtScripts gives the calls in each script that is not a written file of the repository.
func (m *Mapper) builtScripts(occurrence *crash.Occurrence) [][]call {
	var scripts [][]call
	for _, c := range callsOf(occurrence) {
		if !m.isOwnScript(c.Frame) || c.Line < 1 {
			continue
		}
		i := slices.IndexFunc(scripts, func(calls []call) bool { return calls[0].Path() == c.Path() })
		switch {
		case i >= 0 && len(scripts[i]) < maxSites:
			scripts[i] = append(scripts[i], c)
		case i < 0 && len(scripts) < maxScripts:
			if file, trust := m.find(c.Frame); trust != sure || isOutput(split(file)) {
				scripts = append(scripts, []call{c})
			}
		}
	}
	return scripts
}

// build is a built copy of the tree. Commands wrote its files, so they may be anything.
type build struct {
	*search
	root *os.Root
}

// namesakes finds the files that are named like one of the scripts.
func (b build) namesakes(scripts [][]call) map[string][]trackedFile {
	files := map[string][]trackedFile{}
	for _, calls := range scripts {
		files[path.Base(pathOf(calls[0].Frame).String())] = []trackedFile{}
	}
	walked := 0
	_ = fs.WalkDir(b.root.FS(), ".", func(file string, entry fs.DirEntry, err error) error {
		switch walked++; {
		case walked > maxWalked:
			return fs.SkipAll
		case err != nil:
		case entry.IsDir() && (entry.Name() == ".git" || slices.Contains(dependencyFolders, entry.Name())):
			return fs.SkipDir
		case files[entry.Name()] != nil:
			files[entry.Name()] = append(files[entry.Name()], trackedFile{file, split(file)})
		}
		return nil
	})
	return files
}

// resolve adds the places of one script's calls to known, by the closest file that has a map and fits them.
func (b build) resolve(calls []call, namesakes map[string][]trackedFile, known map[position]job.Site) {
	p := pathOf(calls[0].Frame)
	segments := p.segments
	if folder, inside := b.ownPackage(p); inside != "" {
		segments = split(path.Join(folder, inside))
	}
	files, configured := namesakes[path.Base(p.String())], b.configuredPaths(p)
	slices.SortStableFunc(files, func(x, y trackedFile) int {
		if order := prefer(slices.Contains(configured, y.path), slices.Contains(configured, x.path)); order != 0 {
			return order
		}
		return b.match(y, segments).compare(b.match(x, segments))
	})
	for _, file := range files[:min(len(files), maxNamesakes)] {
		script := string(b.readBuilt(file.path))
		fits := fit(calls, script)
		if len(fits) == 0 {
			continue
		}
		mapFolder, places := b.mapOf(file.path, script)
		for _, f := range fits {
			if place, found := places.original(f.line, f.column); found {
				known[positionOf(f.call.Frame)] = b.siteAt(mapFolder, place, f)
			}
		}
		if places != nil {
			return
		}
	}
}

// mapOf reads the map that a script names or holds, or else the one beside it.
// Its sources are relative to the folder that is returned.
func (b build) mapOf(file, script string) (folder string, places sourceMap) {
	const mark = "\n//# sourceMappingURL="
	mapFile := file + ".map"
	if i := strings.LastIndex(script, mark); i >= 0 {
		address, _, _ := strings.Cut(script[i+len(mark):], "\n")
		address = strings.TrimSpace(address)
		if _, encoded, inline := strings.Cut(address, ";base64,"); inline {
			data, _ := base64.StdEncoding.DecodeString(encoded) // a damaged one does not parse
			return path.Dir(file), parseSourceMap(data)
		}
		if named, err := url.Parse(address); err == nil && !named.IsAbs() && !path.IsAbs(named.Path) {
			mapFile = path.Join(path.Dir(file), named.Path)
		}
	}
	return path.Dir(mapFile), parseSourceMap(b.readBuilt(mapFile))
}

// siteAt has no path for a source that is not the repository's, such as a bundled dependency.
func (b build) siteAt(mapFolder string, place original, f fitted) job.Site {
	frame := crash.Frame{AbsPath: place.file, Line: place.line}
	_, frame.Function = functionOf(f.call.Frame)
	// The text tells the source from its namesakes, and shows where a map that was committed is stale.
	for i, text := range strings.Split(place.text, "\n") {
		if place.text != "" && distance(i+1, place.line) <= crash.SourceRadius {
			frame.Source = append(frame.Source, crash.SourceLine{Number: i + 1, Text: text})
		}
	}
	if !schemePattern.MatchString(place.file) && !path.IsAbs(place.file) {
		frame.AbsPath = path.Join(mapFolder, place.file)
	}
	var site job.Site
	if b.tracked[frame.AbsPath] && isScriptSource(frame.AbsPath) && !b.isVendored(split(frame.AbsPath)) {
		site = b.siteIn(frame.AbsPath, frame)
	} else {
		if strings.HasPrefix(frame.AbsPath, "../") {
			frame.AbsPath = "/" + frame.AbsPath // It leaves the copy, so only its ending can match.
		}
		site = b.site(frame)
	}
	site.Guess = site.Path != "" && (site.Guess || !f.sure || site.Drift == job.DriftChanged)
	site.Drift = f.drift
	return site
}

// readBuilt gives nil for what is not a regular file of a size that a build would make.
func (b build) readBuilt(name string) []byte {
	file, info, err := disk.OpenRegular(b.root, name, os.O_RDONLY)
	if err != nil {
		return nil
	}
	defer file.Close()
	if info.Size() > maxBuiltFile {
		return nil
	}
	data, err := io.ReadAll(io.LimitReader(file, maxBuiltFile))
	if err != nil {
		return nil
	}
	return data
}
