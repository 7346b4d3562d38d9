package main

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"time"
)

// stepLine is how a run announces a step on its stderr.
var stepLine = regexp.MustCompile(`(?m)^\d\d:\d\d:\d\d [\w -]+: (\pL[^:\n]{0,40})`)

// steps keeps a run's stderr, and notes when each step began.
type steps struct {
	text  bytes.Buffer
	names []string
	began []time.Time
}

func (s *steps) Write(output []byte) (int, error) {
	for _, match := range stepLine.FindAllSubmatch(output, -1) {
		s.names, s.began = append(s.names, string(match[1])), append(s.began, time.Now())
	}
	return s.text.Write(output)
}

// String has the steps that took long enough to matter.
func (s *steps) String() string {
	var long []string
	for i := 1; i < len(s.began); i++ {
		if took := s.began[i].Sub(s.began[i-1]); took > time.Second/2 {
			long = append(long, fmt.Sprintf("%s %.1f s", s.names[i-1], took.Seconds()))
		}
	}
	return strings.Join(long, ", ")
}
