package workspace

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"autofixd/internal/testenv/expect"
	"autofixd/internal/testenv/must"
)

func TestAFileThatIsInstalledAgainIsCopiedOnlyIfItDiffers(t *testing.T) {
	from, to := t.TempDir(), filepath.Join(t.TempDir(), "copy")
	long := strings.Repeat("x", 200_000)
	install := func(end string, at time.Time, was inventory) inventory {
		for name, content := range map[string]string{"same": long, "other": long + end} {
			path := filepath.Join(from, name)
			must.Do(removeAll(path))
			must.Do(os.WriteFile(path, []byte(content), 0o644))
			must.Do(os.Chtimes(path, at, at))
		}
		copies := &copying{was: was, now: inventory{}}
		expect.NoError(t, copies.tree(t.Context(), from, to))
		return copies.now
	}
	was := install("1", time.Unix(1000, 0), nil)
	// While it is open, no new file can take its inode.
	first := must.Get(os.Open(filepath.Join(to, "same")))
	defer first.Close()
	if !stampsHold(from) {
		t.Skip("this file system's copies are not used again")
	}

	install("2", time.Unix(2000, 0), was)
	same := must.Get(os.Stat(filepath.Join(to, "same")))
	expect.Equal(t, "whether the file stayed", os.SameFile(same, must.Get(first.Stat())), true)
	expect.Equal(t, "its time", same.ModTime().Unix(), 2000)
	expect.Equal(t, "the other's end", string(must.Get(os.ReadFile(filepath.Join(to, "other")))[len(long):]), "2")
}
