//go:build linux

package main

import (
	"bytes"
	"fmt"
	"math"
	"os"
)

// target is a figure, NaN if it was not measured, and the range that it should lie in.
type target struct {
	work                string
	figure, least, most float64
}

func (t target) bound() string {
	switch {
	case !math.IsInf(t.least, 0):
		return fmt.Sprint("≥ ", t.least)
	case !math.IsInf(t.most, 0):
		return fmt.Sprint("≤ ", t.most)
	}
	return ""
}

func (t target) verdict() string {
	switch {
	case t.bound() == "":
		return ""
	case t.least <= t.figure && t.figure <= t.most:
		return "yes"
	}
	return "**no**"
}

var levels = []string{"level 1", "level 2", "level 3"}

// targets lists what Ballast aims for on so many threads. Where several cases share a target, the worst one counts.
func targets(all results, threads int) (list []target) {
	none := math.Inf(1)
	atLeast := func(work string, figure, least float64) { list = append(list, target{work, figure, least, none}) }
	atMost := func(work string, figure, most float64) { list = append(list, target{work, figure, -none, most}) }
	// byThreads picks the bound for one thread or for more.
	byThreads := func(one, more float64) float64 { return map[bool]float64{true: one, false: more}[threads == 1] }
	of := func(suite, prefix string) results { return all.of(suite, threads, prefix) }
	rate := func(r result) float64 { return r.Flops / r.nanos() }

	peak, read := of("limits", "fma").most(rate), of("limits", "read").least(result.nanos)
	atMost("FMA peak in float64, GFLOP/s", peak, none)
	atMost("read bandwidth, GB/s", of("limits", "read").most(func(r result) float64 { return r.Bytes / r.nanos() }), none)

	for _, level := range levels {
		for i, class := range classes {
			atLeast(level+", "+class, of("blas", level).inClass(class).mean(result.ratio), []float64{1.3, 1.05, 1}[i])
		}
	}
	grid := of("blas", "level").where(func(r result) bool { return !math.IsNaN(r.ratio()) })
	// Calls on four elements are mostly the way to a kernel, and have no target.
	fours, others := grid.where(func(r result) bool { return r.Longest <= 4 }), grid.where(func(r result) bool { return r.Longest > 4 })
	atMost(fmt.Sprintf("cases repeatably under %v, of %d", leastRatio, len(others)), count(others, result.isLoss), 0)
	atMost(fmt.Sprintf("the same with n = 4, of %d", len(fours)), count(fours, result.isLoss), none)
	tiny := others.where(func(r result) bool { return r.Longest <= 16 })
	atMost(fmt.Sprintf("calls with n = 16 over 2 ns slower than gonum, of %d", len(tiny)), count(tiny, func(r result) bool { return r.nanos() > r.peer("gonum")+2 }), 0)
	shareOfPeak := byThreads(0.9, -none)
	if about, _ := os.ReadFile("/proc/cpuinfo"); bytes.Contains(about, []byte("GenuineIntel")) { // where that is no target
		shareOfPeak = -none
	}
	for lanes, letter := range []string{"d", "s"} {
		large := of("blas", "gemm/"+letter+"/NN").where(func(r result) bool { return r.Flops >= 2e9 })
		atLeast("large "+letter+"gemm", large.mean(result.ratio), byThreads(1, -none))
		atLeast("large "+letter+"gemm, share of the peak", large.mean(rate)/peak/float64(1+lanes), shareOfPeak)
	}
	atLeast("embedding search, mean", of("blas", "embedding").mean(result.ratio), 1.1)
	atLeast("embedding search, worst", of("blas", "embedding").least(result.ratio), 1.1)
	atLeast("avx2, beside OpenBLAS's Haswell kernels", of("avx2", "").mean(result.ratio), 1)
	atLeast("portable, beside gonum without assembly", of("portable", "").mean(result.ratio), 1)
	for _, name := range []string{"LU", "Cholesky", "QR"} {
		beside := func(peer string) func(result) float64 {
			return func(r result) float64 { return r.peer(peer) / r.nanos() }
		}
		atLeast("mat."+name+", n = 1,000, beside OpenBLAS", of("blas", name+"/1000").least(beside("OpenBLAS")), 1)
		atLeast("mat."+name+", n = 50, beside gonum", of("blas", name+"/50").least(beside("gonum")), 1)
	}

	square := of("lapack", "lapack")
	atLeast("factorisations, inverses and solves", square.mean(result.ratio), 1.2)
	atMost(fmt.Sprintf("those repeatably under %v, of %d", leastRatio, len(square)), count(square, result.isLoss), 0)
	atLeast("those with n ≤ 32", square.where(func(r result) bool { return r.Longest <= 32 }).mean(result.ratio), 1.5)
	atLeast("those with n ≥ 1,000", square.where(func(r result) bool { return r.Longest >= 1000 }).mean(result.ratio), -none)
	for _, name := range []string{"getrf", "potrf", "geqrf", "getri", "potri", "getrs", "potrs", "gesv", "gels"} {
		atLeast(name, square.where(func(r result) bool { return r.Routine == name }).mean(result.ratio), -none)
	}
	tall := of("lapack", "tall").where(func(r result) bool { return r.Group == "tall" })
	atLeast("tall QR and least squares", tall.mean(result.ratio), 1.5)
	atLeast("tall QR and least squares, worst", tall.least(result.ratio), 1.5)
	atLeast("Dgetrf, Dpotrf and Dgeqrf", of("lapack", "drop-in").mean(result.ratio), -none)
	atLeast("tall Dgeqrf and Dgels", of("lapack", "tall drop-in").mean(result.ratio), -none)
	for _, name := range []string{"mat.LU", "mat.Cholesky"} {
		share := of("alone", name+"/estimate").least(result.nanos) / of("alone", name+"/factors").least(result.nanos)
		atMost(name+", n = 2,000: norm and condition estimate over factorisation", share, 0.25)
	}

	for _, kind := range []struct {
		work, group string
		least       float64
	}{{"EigenSym and SVD", "spectral", byThreads(1.2, 1.4)}, {"Eigen", "general", 1.1}} {
		some := of("lapack", kind.group)
		atLeast(kind.work, some.mean(result.ratio), kind.least)
		atMost(fmt.Sprintf("%s repeatably under %v, of %d", kind.work, leastRatio, len(some)), count(some, result.isLoss), 0)
	}
	atLeast("tall SVD", of("lapack", "long").mean(result.ratio), 1.5)
	atLeast("tall SVD, worst", of("lapack", "long").least(result.ratio), 1.5)

	atLeast("dense chain, worst width", of("python", "dense-chain").least(result.ratio), byThreads(2, -none))
	atMost("dense chain, worst width, in reads of X", of("python", "dense-chain").most(result.nanos)/read, byThreads(1.4, none))
	packed := of("python", "sparse-chain/packed")
	atLeast("packed sparse chain", packed.least(result.ratio), byThreads(2.5, 4))
	atLeast("the same on a borrowed CSR", of("python", "sparse-chain/csr").least(result.ratio), -none)
	atMost("packing, in passes", of("alone", "packing").most(result.nanos)/packed.least(result.nanos), 10)
	for _, name := range []string{"power-law", "300000-wide", "1000000-wide", "10-columns"} {
		chain := "sparse-chain/" + name
		atLeast("sparse chain, "+name, of("python", chain).least(result.ratio), byThreads(1.5, -none))
		if threads > 1 {
			atLeast("the same, beside one thread", all.of("python", 1, chain).least(result.nanos)/of("python", chain).least(result.nanos), 1)
		}
	}
	atLeast("logreg, from the file", of("python", "logreg").least(result.ratio), 3)
	for _, n := range []string{"100", "300"} {
		atLeast("64 callers beside one, dgemm n = "+n, of("alone", "callers/"+n+"/64").most(rate)/of("alone", "callers/"+n+"/1").most(rate), 0.9)
	}
	return list
}

// count returns how many results satisfy counts, or NaN if there are no results at all.
func count(all results, counts func(result) bool) float64 {
	if len(all) == 0 {
		return math.NaN()
	}
	return float64(len(all.where(counts)))
}
