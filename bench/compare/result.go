//go:build linux

package main

import (
	"fmt"
	"math"
	"strings"
)

// timing is one contender's best time for a call, and whether its answer was Ballast's.
type timing struct {
	name   string
	nanos  float64
	agrees bool
}

// result is a case's timings, with Ballast's first.
type result struct {
	benchCase
	suite      string
	threads    int
	timings    []timing
	bestRatio  float64 // over the repeats
	cacheBytes float64
}

func (r result) nanos() float64 { return r.timings[0].nanos }

// peer returns the named contender's time in nanoseconds, or NaN if it was not timed.
func (r result) peer(name string) float64 {
	for _, t := range r.timings {
		if t.name == name {
			return t.nanos
		}
	}
	return math.NaN()
}

// fastestPeer returns the best timing apart from Ballast's. Its time is NaN if no peer ran.
func (r result) fastestPeer() timing {
	fastest := timing{nanos: math.NaN()}
	for i, t := range r.timings {
		if i == 1 || i > 1 && t.nanos < fastest.nanos {
			fastest = t
		}
	}
	return fastest
}

// ratio is the fastest peer's time over Ballast's, so it is above 1 if Ballast wins.
func (r result) ratio() float64 {
	if len(r.timings) == 0 {
		return math.NaN()
	}
	return r.fastestPeer().nanos / r.nanos()
}

// isLoss reports whether the case is one that should never be under leastRatio, and has been so far.
func (r result) isLoss() bool {
	return (r.suite == "blas" && r.isGrid() || r.suite == "lapack") && r.bestRatio < leastRatio
}

var classes = []string{"small", "in cache", "out of cache"}

func (r result) class() string {
	switch {
	case r.fastestPeer().nanos < 20e3:
		return classes[0]
	case r.Bytes <= r.cacheBytes:
		return classes[1]
	}
	return classes[2]
}

const (
	lineFormat   = "%-8s %7v %-34s %-12s %6s %8s %7s  %s"
	tableHeading = "suite    threads case                               class         ratio  GFLOP/s    GB/s  nanoseconds a call"
)

func (r result) line() string {
	var times []string
	for _, t := range r.timings {
		mark := map[bool]string{false: " (another answer)"}[t.agrees]
		times = append(times, fmt.Sprintf("%s %.1f%s", t.name, t.nanos, mark))
	}
	return fmt.Sprintf(lineFormat, r.suite, r.threads, r.name(), r.class(),
		figure(r.ratio()), figure(r.Flops/r.nanos()), figure(r.Bytes/r.nanos()), strings.Join(times, ", "))
}

func figure(x float64) string {
	if math.IsNaN(x) {
		return "-"
	}
	return fmt.Sprintf("%.2f", x)
}

// results is a list of results, with methods to filter and summarise it.
type results []result

func (all results) where(keep func(result) bool) (kept results) {
	for _, r := range all {
		if keep(r) {
			kept = append(kept, r)
		}
	}
	return kept
}

// of selects from a suite the cases whose group or name starts as given.
func (all results) of(suite string, threads int, prefix string) results {
	return all.where(func(r result) bool {
		return r.suite == suite && r.threads == threads && (strings.HasPrefix(r.Group, prefix) || strings.HasPrefix(r.name(), prefix))
	})
}

func (all results) inClass(class string) results {
	return all.where(func(r result) bool { return r.class() == class })
}

// mean is the geometric mean of value, over the cases where that is not NaN. It is NaN if there are none.
func (all results) mean(value func(result) float64) float64 {
	all = all.where(func(r result) bool { return !math.IsNaN(value(r)) })
	sum := 0.0
	for _, r := range all {
		sum += math.Log(value(r))
	}
	return math.Exp(sum / float64(len(all)))
}

// extreme returns the least or the greatest value, as fold chooses. It is NaN if there are no results.
func (all results) extreme(fold func(a, b float64) float64, value func(result) float64) float64 {
	if len(all) == 0 {
		return math.NaN()
	}
	found := value(all[0])
	for _, r := range all {
		found = fold(found, value(r))
	}
	return found
}

func (all results) least(value func(result) float64) float64 { return all.extreme(math.Min, value) }
func (all results) most(value func(result) float64) float64  { return all.extreme(math.Max, value) }
