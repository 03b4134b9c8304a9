// Worker times cases on one library, for the compare command. Its argument is ballast, gonum, netlib or python.
// It prints one line of JSON to introduce itself, and then one for each request.
package main

import (
	"encoding/json"
	"errors"
	"io"
	"log"
	"os"
	"runtime"
	"runtime/debug"
	"time"

	"gonum.org/v1/gonum/blas/gonum"

	"github.com/ballast/ballast/backend"
	"github.com/ballast/ballast/bench/internal/cases"
	"github.com/ballast/ballast/bench/internal/must"
	"github.com/ballast/ballast/bench/internal/python"
	"github.com/ballast/ballast/blas"
)

// peers has a constructor for each library. It also returns an identity, which says what was really loaded.
var peers = map[string]func() (cases.Peer, string){
	"ballast": func() (cases.Peer, string) {
		must.Do(backend.Init(backend.Options{}))
		return cases.Peer{Library: blas.Implementation{}}, backend.Current().Name
	},
	"gonum": func() (cases.Peer, string) { return cases.Peer{Library: gonum.Implementation{}}, runtime.Version() },
	"python": func() (cases.Peer, string) {
		p := python.Start()
		return cases.Peer{Python: p}, p.Run("print('NumPy', np.__version__, 'SciPy', scipy.__version__, 'scikit-learn', sklearn.__version__, end='')")
	},
}

// request is a message from the compare command. It either prepares the case with the index Case, or times the prepared
// case for about the duration For. An index past the end of the list only frees the prepared case.
type request struct {
	Case int
	For  time.Duration
}

type answer struct{ Nanos, Checksum float64 }

func main() {
	if len(os.Args) != 2 || peers[os.Args[1]] == nil {
		log.Fatal("usage: worker ballast|gonum|netlib|python")
	}
	peer, identity := peers[os.Args[1]]()
	defer peer.Python.Close()
	all, requests, answers := cases.All(), json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	must.Do(answers.Encode(struct {
		Identity string
		Cases    []cases.Case
	}{identity, all}))

	current := timer{trial: cases.NewTrial(peer)}
	defer func() { current.trial.Close() }()
	for {
		var r request
		if err := requests.Decode(&r); errors.Is(err, io.EOF) {
			return
		} else if err != nil {
			log.Panic(err)
		}
		if r.For > 0 {
			must.Do(answers.Encode(answer{Nanos: current.time(r.For)}))
			continue
		}
		current.trial.Close()
		current = timer{trial: cases.NewTrial(peer)}
		if r.Case >= len(all) {
			debug.FreeOSMemory()
			must.Do(answers.Encode(answer{}))
			continue
		}
		if all[r.Case].Bytes > 1e6 {
			runtime.GC()
		}
		current.call = all[r.Case].Prepare(current.trial)
		must.Do(answers.Encode(answer{current.repeat(1), current.trial.Checksum()}))
	}
}

type timer struct {
	trial *cases.Trial
	call  func()
	nanos float64 // per call, in the latest measurement
}

func (t *timer) repeat(calls int) float64 {
	start := time.Now()
	for range calls {
		t.call()
	}
	t.nanos = float64(time.Since(start)) / float64(calls)
	return t.nanos
}

// time returns the nanoseconds per call, measured for about one turn. Unless calls are long, it first warms up for at
// least half a turn, since another process has just used the caches and the library's threads are asleep.
func (t *timer) time(turn time.Duration) float64 {
	const long, leastCalls = 10e6, 2
	if t.nanos > long {
		return t.repeat(1)
	}
	for start, calls := time.Now(), leastCalls; time.Since(start) < turn/2; calls *= 2 {
		t.repeat(calls)
	}
	return t.repeat(max(leastCalls, int(float64(turn)/t.nanos)))
}
