// Capture rewrites the shop's Sentry events. It unpacks the shop and runs
// record.go against it, in a Go workspace that lends it this module's sentry-go.
// Run it with go generate; it uses no network beyond loopback.
package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	"golang.org/x/tools/txtar"
)

func main() {
	if err := capture(); err != nil {
		log.Fatal(err)
	}
}

func capture() error {
	here, err := os.Getwd()
	if err != nil {
		return err
	}
	archive, err := txtar.ParseFile("shop.txtar")
	if err != nil {
		return err
	}
	work := fmt.Sprintf("go 1.26.0\n\nuse .\nuse ./server\nuse %q\n", filepath.Join(here, "../../.."))
	archive.Files = append(archive.Files, txtar.File{Name: "go.work", Data: []byte(work)})
	files, err := txtar.FS(archive)
	if err != nil {
		return err
	}
	shop, err := os.MkdirTemp("", "shop")
	if err != nil {
		return err
	}
	defer os.RemoveAll(shop)
	if err := os.CopyFS(shop, files); err != nil {
		return err
	}
	// -trimpath keeps this machine's folders out of the frames.
	record := exec.Command("go", "run", "-trimpath", "capture/record.go", shop, "events")
	record.Env = append(os.Environ(), "GOWORK="+filepath.Join(shop, "go.work"), "GOPROXY=off")
	record.Stdout, record.Stderr = os.Stdout, os.Stderr
	return record.Run()
}
