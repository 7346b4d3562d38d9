package main

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"autofixd/internal/state"
	"autofixd/internal/testenv/must"
)

// A blow ends a run, or its use of the disk.
const (
	kill     = "kill"
	fullDisk = "full disk"
)

// trouble is all that goes wrong in one simulated run.
type trouble struct {
	*simulation
	// faultRate is the share of requests that fail.
	faultRate float64
	// The blow, if there is one, strikes when fuse steps have been taken. A step
	// is a look at the clock or either end of a request, or with atWrite only
	// either end of a write to the forge.
	blow    string
	fuse    int
	atWrite bool
	// openTries are those under way at the kill.
	openTries []os.DirEntry

	turn         sync.Mutex
	weather      *rand.Rand
	steps        int
	struck, dead bool
	stop         context.CancelFunc
}

func (s *simulation) newTrouble() *trouble {
	t := &trouble{simulation: s, weather: rand.New(rand.NewPCG(s.dice.Uint64(), 0))}
	t.faultRate = []float64{0, 0, 0.1, 0.2, 0.4}[s.dice.IntN(5)]
	t.blow = []string{"", "", kill, kill, fullDisk}[s.dice.IntN(5)]
	if t.fuse, t.atWrite = 5+s.dice.IntN(120), s.chance(0.5); t.atWrite {
		t.fuse = 1 + s.dice.IntN(6)
	}
	return t
}

func (t *trouble) String() string {
	return fmt.Sprintf("a fault rate of %v and the blow %q at step %d (at a write: %v; struck: %v)", t.faultRate, t.blow, t.fuse, t.atWrite, t.struck)
}

func (t *trouble) any() bool {
	return t.faultRate > 0 || t.struck || t.modelDown || t.modelStalls
}

func (t *trouble) run(args ...string) ending {
	var ctx context.Context
	ctx, t.stop = context.WithCancel(t.t.Context())
	defer t.stop()
	t.setInterceptor(t.serve)
	result := t.execAt(ctx, func() time.Time {
		t.step(false)
		return t.clock.now()
	}, append([]string{"run"}, args...)...)
	t.turn.Lock()
	defer t.turn.Unlock()
	switch {
	case t.dead:
		// Whatever the run saved after its death never happened.
		must.Do(os.Rename(t.path("killed.db"), t.database()))
		for _, try := range t.openTries {
			t.write(filepath.Join("data", "tries", try.Name()), "")
			t.killedTries++
		}
	case t.struck:
		t.onEveryWrite("DROP TRIGGER %[1]s_%[2]s")
	}
	t.dead = true
	return result
}

// step reports whether the run is still alive.
func (t *trouble) step(write bool) bool {
	t.turn.Lock()
	defer t.turn.Unlock()
	if t.blow == "" || t.struck || t.dead || t.atWrite && !write {
		return !t.dead
	}
	if t.steps++; t.steps < t.fuse {
		return true
	}
	t.struck = true
	t.faults[t.blow]++
	t.ledger.Lock()
	t.unrecorded++
	t.ledger.Unlock()
	if t.blow == fullDisk {
		t.onEveryWrite("CREATE TRIGGER %[1]s_%[2]s BEFORE %[2]s ON %[1]s BEGIN SELECT RAISE(ABORT, 'database or disk is full'); END")
		return true
	}
	t.execute(fmt.Sprintf("VACUUM INTO '%s'", t.path("killed.db")))
	t.openTries, _ = os.ReadDir(t.path("data", "tries")) // there is none before the first try
	t.dead = true
	t.stop()
	return false
}

func (t *trouble) database() string { return t.path("data", state.DatabaseFile) }

func (t *trouble) execute(statements string) {
	db := must.Get(sql.Open("sqlite", t.database()+"?_pragma=busy_timeout(30000)&_pragma=synchronous(OFF)"))
	defer db.Close()
	must.Get(db.Exec(statements))
}

func (t *trouble) onEveryWrite(format string) {
	var statements []string
	for _, table := range []string{"runs", "events", "spending", "cases", "authors", "marks"} {
		statements = append(statements, fmt.Sprintf(format, table, "INSERT"), fmt.Sprintf(format, table, "UPDATE"))
	}
	t.execute(strings.Join(statements, ";"))
}

// The faults of one request.
const (
	rateLimited  = "429"
	failedBefore = "5xx"
	failedAfter  = "5xx after the effect"
	cutShort     = "cut reply"
)

func (t *trouble) fault() string {
	t.turn.Lock()
	defer t.turn.Unlock()
	if t.faultRate == 0 || t.weather.Float64() >= t.faultRate {
		return ""
	}
	fault := []string{rateLimited, failedBefore, failedAfter, cutShort}[t.weather.IntN(4)]
	t.faults[fault]++
	return fault
}

func (t *trouble) serve(w http.ResponseWriter, r *http.Request, next http.Handler) {
	write := false
	for _, suffix := range outsideWrites() {
		write = write || isPost(r, suffix)
	}
	body, err := io.ReadAll(r.Body)
	if err != nil || !t.step(write) {
		panic(http.ErrAbortHandler)
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	fault, reply := t.fault(), httptest.NewRecorder()
	if fault != rateLimited && fault != failedBefore {
		next.ServeHTTP(reply, r)
	}
	if !t.step(write) {
		panic(http.ErrAbortHandler)
	}
	switch fault {
	case rateLimited:
		w.Header().Set("Retry-After", "1")
		http.Error(w, "Retry later", http.StatusTooManyRequests)
		return
	case failedBefore, failedAfter:
		http.Error(w, "Bad gateway", http.StatusBadGateway)
		return
	}
	maps.Copy(w.Header(), reply.Header())
	w.Header().Set("Content-Length", strconv.Itoa(reply.Body.Len()))
	if fault == cutShort {
		reply.Body.Truncate(reply.Body.Len() / 2)
	} else if isPost(r, "/responses") && reply.Code == http.StatusOK && r.Context().Err() == nil {
		var call struct {
			CacheKey string `json:"prompt_cache_key"`
		}
		must.Do(json.Unmarshal(body, &call))
		t.delivered(call.CacheKey)
	}
	w.WriteHeader(reply.Code)
	_, _ = w.Write(reply.Body.Bytes())
}
