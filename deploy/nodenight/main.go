// Command nodenight is what .ci/container runs in the container that `autofixd init --container`
// wrote for testdata/shop: doctor and one night, against stand-ins and a scripted model. It takes
// a git bundle of the shop, and fails unless the fix is proven.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"os/exec"

	"autofixd/internal/standin/gitlab"
	"autofixd/internal/standin/model"
	"autofixd/internal/standin/sentry"
)

// .ci/container gives these to init.
const (
	sentryAddress = "127.0.0.1:8701"
	forgeAddress  = "127.0.0.1:8702"
	modelAddress  = "127.0.0.1:8703"
	token         = "token-of-the-stand-ins"
)

func main() {
	log.SetFlags(0)
	if err := serve(os.Args[1]); err != nil {
		log.Fatal(err)
	}
	if err := night(); err != nil {
		log.Fatal(err)
	}
	log.Print("The night ended Ready, with a scripted model.")
}

// serve starts the stand-ins, which live as long as the program.
func serve(shop string) error {
	dir, err := os.MkdirTemp("/autofixd", "forge")
	if err != nil {
		return err
	}
	tracker, forge := sentry.New("acme", token), gitlab.New(dir, token)
	tracker.Add("shop", sentry.Issue{Event: json.RawMessage(event), Events: 10})
	repo, err := forge.AddProject("acme/shop")
	if err != nil {
		return err
	}
	if err := command("git", "-C", repo, "fetch", "--quiet", shop, "HEAD:refs/heads/main").Run(); err != nil {
		return err
	}
	for address, handler := range map[string]http.Handler{
		sentryAddress: tracker, forgeAddress: forge, modelAddress: model.New(token, reply),
	} {
		listener, err := net.Listen("tcp", address)
		if err != nil {
			return err
		}
		go func() { log.Fatal(http.Serve(listener, handler)) }()
	}
	return nil
}

func night() error {
	output, err := command("autofixd", "doctor").Output()
	if log.Printf("%s", output); err != nil {
		return err
	}
	output, err = command("autofixd", "run", "--json").Output()
	var run struct {
		Attempts []struct {
			Outcome string
			Proven  bool
		}
	}
	if err := errors.Join(err, json.Unmarshal(output, &run)); err != nil {
		return fmt.Errorf("%w\n%s", err, output)
	}
	if len(run.Attempts) != 1 || !run.Attempts[0].Proven || run.Attempts[0].Outcome != "ready" {
		return fmt.Errorf("the night did not end with one proven fix:\n%s", output)
	}
	return nil
}

func command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Stderr = os.Stderr
	return cmd
}
