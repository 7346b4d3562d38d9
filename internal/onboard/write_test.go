package onboard

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"autofixd/internal/config"
	"autofixd/internal/system/disk"
)

// image lays out the Dockerfile's folders and links under root.
func image(t *testing.T) (root string) {
	root = disk.RealPath(t.TempDir())
	dockerfile, err := os.ReadFile("../../Dockerfile")
	if err != nil {
		t.Fatal(err)
	}
	for _, folder := range []string{"/home/autofixd", "/autofixd/data", "/autofixd/work"} {
		if err := os.MkdirAll(root+folder, 0o755); err != nil {
			t.Fatal(err)
		}
	}
	for _, link := range regexp.MustCompile(`ln -s (/\S+) (/\S+)`).FindAllStringSubmatch(string(dockerfile), -1) {
		if err := os.Symlink(root+link[1], root+link[2]); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func TestTheConfigKeepsItsStateInTheImagesVolumes(t *testing.T) {
	plan := Plan{Name: Value{Text: "shop"}, Repo: Value{Text: "https://gitlab.example.test/acme/shop"}, Org: Value{Text: "acme"}, Project: Value{Text: "shop"}}
	for _, written := range []struct{ path, home string }{
		{"/src/shop/autofixd.yaml", "/home/me"}, {"/src/shop/autofixd.yaml", ""}, {"/src/shop/.autofixd/autofixd.yaml", "/home/me"},
	} {
		text, err := Starter{ConfigPath: written.path, Getenv: func(string) string { return written.home }}.render(plan)
		if err != nil {
			t.Fatal(err)
		}
		root := image(t)
		mounted := filepath.Join(root, "autofixd", "autofixd.yaml")
		if err := create(mounted, text, 0o644); err != nil {
			t.Fatal(err)
		}
		loaded, err := config.Load(mounted, []string{"HOME=" + root + "/home/autofixd"})
		if err != nil {
			t.Fatal(err)
		}
		for folder, volume := range map[string]string{loaded.DataDir: "/autofixd/data/", loaded.WorkDir: "/autofixd/work/"} {
			if found := disk.RealPath(folder); !strings.HasPrefix(found+"/", root+volume) {
				t.Errorf("%v: %s is outside %s", written, found, volume)
			}
		}
	}
}
