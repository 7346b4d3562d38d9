package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"autofixd/internal/standin/model"
)

// traffic is what a fixer's night sent to the model.
type traffic struct {
	// inAll includes triage, review, summary and any call for a title.
	inAll, inTurns int
	// repeated is the least share of a turn's request with which the next begins.
	repeated float64
	// task is the first message to the fixer.
	task string
}

func (b bench) fix(ctx context.Context) error {
	peers, missing := installedPeers()
	fixers := append([]fixer{builtin()}, peers...)
	sent, sides := make([]traffic, len(fixers)), make([]side, len(fixers))
	for i, fixer := range fixers {
		team := usualTeam()
		team.fixer, team.files = fixer, 100
		sides[i] = func() (got sample, err error) {
			err = b.inWorld(ctx, team, func(w *world) error {
				got, err = w.night(ctx)
				if err == nil {
					sent[i], err = trafficOf(w.model.Requests(), len(fixer.turns(0)))
				}
				return err
			})
			if err != nil {
				err = fmt.Errorf("%s: %w", fixer.name, err)
			}
			return got, err
		}
	}
	got, err := b.inTurn(sides...)
	if err != nil {
		return errors.Join(missing, err)
	}
	fmt.Printf("  each request repeats %.1f%% of the one before  target 100%%: %s\n", 100*sent[0].repeated,
		verdict(sent[0].repeated == 1))
	for i := 1; i < len(fixers); i++ {
		name := fixers[i].name
		compare(name+", sent in all", "kB", float64(sent[0].inAll)/1e3, float64(sent[i].inAll)/1e3, 1.0/3)
		compare(name+", sent in the fixer's turns", "kB", float64(sent[0].inTurns)/1e3,
			float64(sent[i].inTurns)/1e3, noTarget)
		compare(name+", repeated", "%", 100*sent[0].repeated, 100*sent[i].repeated, noTarget)
		compareMemory(name, got[0], got[i], 1)
		compareTimes(name, got[0], got[i], 1)
	}
	return errors.Join(missing, b.compareMini(ctx, sent[0]))
}

func installedPeers() (peers []fixer, missing error) {
	dir := os.Getenv("AUTOFIXD_TEST_AGENTS")
	for _, peer := range []fixer{grok(), openCode()} {
		bin := filepath.Join(dir, "bin")
		if _, err := os.Stat(filepath.Join(bin, peer.agent)); dir == "" || err != nil {
			missing = errors.Join(missing, fmt.Errorf(`%s is missing; install it with eval "$(.ci/agents)"`, peer.name))
			continue
		}
		peer.env = []string{systemPath + ":" + bin}
		peers = append(peers, peer)
	}
	return peers, missing
}

func trafficOf(requests []model.Request, wantTurns int) (traffic, error) {
	sent, turns := traffic{repeated: 1}, 0
	var before []byte
	for _, request := range requests {
		sent.inAll += len(request.Body)
		if !isTurn(request) {
			continue
		}
		now, err := promptOf(request)
		if err != nil {
			return sent, err
		}
		if turns++; turns > 1 {
			sent.repeated = min(sent.repeated, sharedStart(before, now))
		}
		sent.task = request.Task
		sent.inTurns, before = sent.inTurns+len(request.Body), now
	}
	if turns != wantTurns {
		return sent, fmt.Errorf("the fix took %d turns, and the script has %d", turns, wantTurns)
	}
	return sent, nil
}

// promptOf is a request's bytes with its input last, which is the order in which a cache sees them.
func promptOf(request model.Request) ([]byte, error) {
	var parts struct{ Input json.RawMessage }
	if err := json.Unmarshal(request.Body, &parts); err != nil {
		return nil, err
	}
	rest := bytes.Replace(request.Body, parts.Input, nil, 1)
	return slices.Concat(rest, bytes.TrimSuffix(parts.Input, []byte("]"))), nil
}

// sharedStart is the share of before with which now begins.
func sharedStart(before, now []byte) float64 {
	same := 0
	for same < min(len(before), len(now)) && before[same] == now[same] {
		same++
	}
	return float64(same) / float64(len(before))
}
