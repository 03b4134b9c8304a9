// Scaling models Ballast's speed-up on more cores than the machine has. It cuts each call's work as for that many threads,
// times the pieces one at a time, and replays them on a model of the pool. Beside that it times one and two real threads.
//
//	go run -tags scaling ./bench/scaling [-cores 8,16,32] [-run REGEXP] [-rounds N]
//
// The model ignores shared caches and bandwidth, so a real machine can only do worse.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"math"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/lapack"
)

func main() {
	list := flag.String("cores", "8,16,32", "the numbers of cores to model, beside two")
	pattern := flag.String("run", "", "model only the work whose name matches")
	rounds := flag.Int("rounds", 3, "each figure is from the best of so many")
	flag.Parse()
	log.SetFlags(0)
	if err := run(*list, *pattern, *rounds); err != nil {
		log.Fatal("scaling: ", err)
	}
}

func run(list, pattern string, rounds int) error {
	wanted, err := regexp.Compile(pattern)
	switch {
	case err != nil:
		return err
	case rounds < 1:
		return errors.New("-rounds must be at least 1")
	case !pool.Trace(nil, func() {}):
		return errors.New("build it with -tags scaling")
	}
	cores := []int{2}
	fmt.Printf("%-38s %9s %7s %7s", "work", "1 thread", "2 real", "2 cores")
	for field := range strings.SplitSeq(list, ",") {
		n, err := strconv.Atoi(field)
		if err != nil || n < 1 || n > pool.MaxThreads {
			return fmt.Errorf("-cores has %q, and takes numbers from 1 to %d", field, pool.MaxThreads)
		}
		cores = append(cores, n)
		fmt.Printf(" %7d", n)
	}
	fmt.Printf("   on %d: work, serial, copied again\n", cores[len(cores)-1])
	lapack.Install()
	for _, w := range workloads() {
		if wanted.MatchString(w.name) {
			report(w, cores, rounds)
			runtime.GC()
		}
	}
	return nil
}

// estimate is a call on some number of cores.
type estimate struct {
	elapsed     time.Duration
	work, alone time.Duration // of all threads together, and of the caller outside any job
	copied      int64
}

func model(c call, cores int) estimate {
	c.prepare(cores)
	r := newRecorder()
	pool.Trace(r, c.run)
	t := r.finish()
	work, alone := t.times()
	return estimate{replay(t, cores, usualDelays), work, alone, r.copied}
}

// report prints one line. The numbers of cores take turns, so that a slow spell of the machine touches all alike.
func report(w workload, cores []int, rounds int) {
	c := w.setUp()
	defer c.close()
	cores = append([]int{1}, cores...)
	best, twoThreads := make([]estimate, len(cores)), time.Duration(math.MaxInt64)
	for round := range rounds {
		for i, n := range cores {
			if e := model(c, n); round == 0 || e.elapsed < best[i].elapsed {
				best[i] = e
			}
		}
		c.prepare(2)
		start := time.Now()
		c.run()
		twoThreads = min(twoThreads, time.Since(start))
	}
	one, most := best[0], best[len(best)-1]
	fmt.Printf("%-38s %6.1f ms %7.2f", w.name, 1e3*one.elapsed.Seconds(), one.elapsed.Seconds()/twoThreads.Seconds())
	for _, e := range best[1:] {
		// If the pieces took less time in all than the call on one thread, that is not counted as speed-up.
		fmt.Printf(" %7.2f", min(one.elapsed, e.work).Seconds()/e.elapsed.Seconds())
	}
	fmt.Printf("   %.2f×, %2.0f%%, %.1f MB\n", most.work.Seconds()/one.work.Seconds(), 100*most.alone.Seconds()/most.elapsed.Seconds(),
		float64(max(most.copied-one.copied, 0))/1e6)
}

// untimed runs f on the caller alone, with the cuts for all the threads.
func untimed(f func()) { pool.Trace(newRecorder(), f) }
