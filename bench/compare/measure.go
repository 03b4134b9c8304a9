//go:build linux

package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
)

const (
	leastRatio = 0.9
	repeats    = 2   // how often a case under leastRatio is measured again, on new operands
	hopeless   = 2.5 // a peer this many times slower than another gets no more turns after its second
)

type runner struct {
	settings
	builder
	cases      []benchCase
	identities map[string]string // for each contender, what it loaded or why it is missing
	results    []result
}

func (r *runner) list(ctx context.Context) error {
	r.outcomes = map[string]error{}
	w, err := r.start(ctx, contender{name: "Ballast", library: "ballast"}, 1)
	if err != nil {
		return err
	}
	w.close()
	r.cases = w.Cases
	return nil
}

func (r *runner) runSuite(ctx context.Context, s suite, threads int) error {
	var chosen []int
	for i, c := range r.cases {
		if s.has(c, threads) && r.run.MatchString(fmt.Sprintf("%s/%d/%s/%s", s.name, threads, c.Group, c.name())) {
			chosen = append(chosen, i)
		}
	}
	if len(chosen) == 0 {
		return nil
	}
	var workers []*worker
	defer func() {
		for _, w := range workers {
			w.close()
		}
	}()
	for i, c := range s.contenders {
		w, err := r.start(ctx, c, threads)
		if err != nil {
			if r.identities[c.name] = "missing: " + err.Error(); i == 0 {
				return ctx.Err()
			}
			continue
		}
		r.identities[c.name], workers = w.Identity, append(workers, w)
	}
	for _, index := range chosen {
		measured, err := r.measure(index, workers)
		if i := slices.IndexFunc(workers, (*worker).hasEnded); i > 0 { // a peer that crashes misses this case only
			fmt.Printf("%s: missing %v\n", measured.name(), err)
			restarted, startErr := r.start(ctx, workers[i].contender, threads)
			if startErr != nil {
				return startErr
			}
			measured, err = r.measure(index, slices.Delete(slices.Clone(workers), i, i+1))
			workers[i] = restarted
		}
		measured.suite, measured.threads = s.name, threads
		// A case that loses is measured again, only to see whether the loss repeats. The means use the first
		// measurement.
		measured.bestRatio = measured.ratio()
		for try := 0; try < repeats && err == nil && measured.isLoss(); try++ {
			var again result
			again, err = r.measure(index, workers)
			measured.bestRatio = max(measured.bestRatio, again.ratio())
		}
		if err != nil {
			return fmt.Errorf("%s: %w", measured.name(), err)
		}
		fmt.Println(measured.line())
		r.results = append(r.results, measured)
	}
	return nil
}

// measure times one case. The workers take turns at it, and each one's best time counts. The first worker is Ballast's.
func (r *runner) measure(index int, workers []*worker) (result, error) {
	c := r.cases[index]
	measured := result{benchCase: c, cacheBytes: r.cacheBytes}
	workers = slices.DeleteFunc(slices.Clone(workers), func(w *worker) bool { return w.mostFlops > 0 && c.Flops > w.mostFlops })
	checksums := make([]float64, len(workers))
	for _, i := range rand.Perm(len(workers)) { // the first to allocate often gets slower pages
		a, err := workers[i].ask(request{Case: index})
		if err != nil {
			return measured, err
		}
		checksums[i] = a.Checksum
	}
	for i, w := range workers {
		agrees := math.Abs(checksums[i]-checksums[0]) <= 1e-3*math.Abs(checksums[0])
		measured.timings = append(measured.timings, timing{w.name, math.Inf(1), agrees})
	}
	for round := range r.rounds {
		for i, w := range workers {
			t := &measured.timings[i]
			if round >= 2 && i > 0 && t.nanos > hopeless*measured.fastestPeer().nanos {
				continue
			}
			a, err := w.ask(request{For: r.turn})
			if err != nil {
				return measured, err
			}
			t.nanos = min(t.nanos, a.Nanos)
		}
	}
	for _, w := range workers {
		if c.Bytes < 500e6 {
			break
		}
		if _, err := w.ask(request{Case: len(r.cases)}); err != nil {
			return measured, err
		}
	}
	return measured, nil
}
