package backtest

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// UpstreamName stands for the model in the name of a backtest that called none.
const UpstreamName = "upstream"

// Archive is the folder that holds each backtest's own.
type Archive string

// Past is a backtest as its folder has it.
type Past struct {
	Report
	Name   string    `json:"name"`
	Ended  time.Time `json:"ended"`
	Totals string    `json:"totals"`
}

// List has the latest first, each with the cases that are done.
func (a Archive) List() []Past {
	all := []Past{}
	folders, _ := os.ReadDir(string(a)) // there is none before the first backtest
	for _, folder := range folders {
		past := a.read(folder.Name())
		if len(past.Cases) > 0 {
			all = append(all, past)
		}
	}
	slices.SortFunc(all, func(a, b Past) int { return b.Ended.Compare(a.Ended) })
	return all
}

func (a Archive) read(name string) Past {
	past := Past{Name: name, Report: Report{Folder: filepath.Join(string(a), name)}}
	past.Upstream = strings.Contains(name, "-"+UpstreamName+"-")
	folders, _ := os.ReadDir(past.Folder)
	for _, folder := range folders {
		found := loadFrom(filepath.Join(past.Folder, folder.Name()))
		found.Case.Folder = filepath.Join(past.Folder, folder.Name())
		info, err := folder.Info()
		if err != nil || !found.Done {
			continue
		}
		past.add(found.Case)
		if info.ModTime().After(past.Ended) {
			past.Ended = info.ModTime()
		}
	}
	past.Totals = past.totals()
	return past
}

// Patches are a case's fix and the real one. Either is empty if there was none.
func (c Case) Patches() (fix, real string) {
	read := func(name string) string {
		content, _ := os.ReadFile(filepath.Join(c.Folder, name))
		return string(content)
	}
	return read(fixFile), read(realFile)
}
