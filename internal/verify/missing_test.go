package verify

import (
	"io/fs"
	"maps"
	"slices"
	"testing"

	"autofixd/internal/job"
	"autofixd/internal/verify/runner"
)

type sourceTexts map[string]string

func (s sourceTexts) Files() []string { return slices.Sorted(maps.Keys(s)) }

func (s sourceTexts) ReadFile(name string) ([]byte, error) {
	if text, ok := s[name]; ok {
		return []byte(text), nil
	}
	return nil, fs.ErrNotExist
}

func TestOnlyTestsThatNeedWhatIsMissingStopAProject(t *testing.T) {
	failing := func(unit, output string) runner.Results {
		return runner.Results{Runners: []string{"pytest"}, Tests: []runner.Test{
			{Key: runner.Key{Unit: unit, Name: "test_it"}, Status: job.StatusFailed, Output: output}}}
	}
	for name, test := range map[string]struct {
		suite runner.Results
		known []string
		stops bool
	}{
		"green":                  {suite: runner.Results{}},
		"an unrelated failure":   {suite: failing("test_tax.py", "/usr/lib/python3/a.py: 1 != 2")},
		"the submodule's path":   {suite: failing("test_tax.py", "no such file: vendor/lib/a.py"), stops: true},
		"its name":               {suite: failing("test_tax.py", "No module named 'lib'"), stops: true},
		"a pointer":              {suite: failing("test_tax.py", "got 'version https://git-lfs'"), stops: true},
		"the test's source":      {suite: failing("test_logo.py", "not an image"), stops: true},
		"a test with no file":    {suite: failing("shop.LogoTest", "not an image"), stops: true},
		"a known failure":        {suite: failing("test_logo.py", "not an image"), known: []string{"test_logo.py"}},
		"an exit code, no words": {suite: runner.Results{Fault: "exited with code 1"}, stops: true},
	} {
		source := sourceTexts{"test_tax.py": "", "test_logo.py": "open(HERE / 'logo.png')"}
		v := &Verifier{source: source, settings: Settings{
			KnownFailures: test.known,
			Missing: []job.Missing{{Paths: []string{"vendor/lib"}},
				{Paths: []string{"img/logo.png"}, InLFS: true}},
		}}
		if err := v.needsMissing(test.suite); (err != nil) != test.stops {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
