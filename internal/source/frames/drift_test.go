package frames

import (
	"strings"
	"testing"

	"autofixd/internal/job"
	"autofixd/internal/source/crash"
	"autofixd/internal/source/frames/framestest"
)

func TestDrift(t *testing.T) {
	const (
		load   = "func load() error {\n\tdata, err := read(name)\n\tif err != nil {\n\t\treturn wrap(err)\n\t}\n\treturn parse(data)\n}\n"
		twin   = "func save() error {\n\terr := write(name)\n\tif err != nil {\n\t\treturn wrap(err)\n\t}\n\treturn nil\n}\n"
		failed = "\t\treturn wrap(err)\n"
	)
	sent := framestest.Numbered(1, strings.Split(load, "\n")...)
	for name, c := range map[string]struct {
		now    string
		source []crash.SourceLine
		line   int
		drift  job.Drift
	}{
		"same":                {load, sent, 4, job.DriftNone},
		"other line endings":  {"\uFEFF" + strings.NewReplacer("\n", "\r\n", "\t", "  ").Replace(load), sent, 4, job.DriftNone},
		"lines added above":   {"\n\n" + load, sent, 6, job.DriftMoved},
		"lines added around":  {strings.Replace(load, failed, "log()\n"+failed+"log()\n", 1), sent, 5, job.DriftMoved},
		"twin took its place": {twin + load, sent, 11, job.DriftMoved},
		"edited":              {strings.Replace(load, failed, "return err\n", 1), sent, 4, job.DriftChanged},
		"edited and moved":    {"\n\n" + strings.Replace(load, failed, "return err\n", 1), sent, 6, job.DriftChanged},
		"only the twin left":  {strings.Replace(load, failed, "return err\n", 1) + strings.Repeat("\n", 20) + twin, sent, 4, job.DriftChanged},
		"file emptied":        {"package a\n", sent, 1, job.DriftChanged},
		"no source":           {load, nil, 4, job.DriftUnknown},
		"no source, shorter":  {"package a\n", nil, 1, job.DriftChanged},
		"snipped":             {load, framestest.Numbered(4, "{snip} urn wrap(e {snip}"), 4, job.DriftNone},
		"scrubbed":            {load, framestest.Numbered(4, "[Filtered]"), 4, job.DriftUnknown},
	} {
		got := NewMapper(framestest.Files{"pkg/a.go": c.now}, Mapping{}).Sites(framestest.WithStack(crash.Frame{Filename: "/app/pkg/a.go", Line: 4, Source: c.source}))
		if len(got) != 1 || got[0].Line != c.line || got[0].Drift != c.drift {
			t.Errorf("%s: got %+v, want line %d, %s", name, got, c.line, c.drift)
		}
	}
}

func TestDotNetSignatureIsNotSource(t *testing.T) {
	frame := crash.Frame{Filename: "Api/Cart.cs", Line: 1, Source: framestest.Numbered(1, "System.String Get(Int32)")}
	if got := NewMapper(framestest.Files{"Api/Cart.cs": "throw new Exception();\n"}, Mapping{}).Sites(framestest.WithStack(frame)); got[0].Drift != job.DriftUnknown {
		t.Errorf("got %+v", got)
	}
}
