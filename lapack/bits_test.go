package lapack_test

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"testing"

	gonumlapack "gonum.org/v1/gonum/lapack"

	"github.com/ballast/ballast/backend"
	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/native"
	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/stack"
	"github.com/ballast/ballast/internal/tests/backendtest"
	"github.com/ballast/ballast/internal/tests/golden"
	"github.com/ballast/ballast/lapack"
)

// A job is one use of the API, which writes its results to out. Called again, it reuses its memory.
type job[T blas.Number] struct {
	name string
	out  blas.Matrix[T]
	run  func() error
}

// jobs lists every route, on square matrices of order n and tall ones of m×cols.
func jobs[T blas.Number](rng *rand.Rand, n, m, cols int) []job[T] {
	a, hermitian, tall, flat := random[T](rng, n, n), definite[T](rng, n), random[T](rng, m, cols), random[T](rng, cols, m)
	dependent := fill(clone(tall), func(i, j int) T { return at(tall, i, j/2) })
	b, tallB, flatB := random[T](rng, n, 3), random[T](rng, m, 2), random[T](rng, cols, 2)
	var all []job[T]
	add := func(name string, rows, cols int, run func(out blas.Matrix[T]) error) {
		out := blas.NewMatrix[T](rows, cols)
		all = append(all, job[T]{name, out, func() error { return run(out) }})
	}
	for i, f := range []squareFactors[T]{new(lapack.LU[T]), new(lapack.Cholesky[T]), &lapack.Cholesky[T]{Triangle: blas.Lower}, new(lapack.QR[T])} {
		name, matrix := []string{"LU", "upper Cholesky", "lower Cholesky", "QR"}[i], []blas.Matrix[T]{a, hermitian, hermitian, a}[i]
		add(name, n+1, n+3, func(out blas.Matrix[T]) error {
			err := cmp.Or(f.Factorize(matrix), f.Inverse(out.Slice(0, n, 0, n)), f.SolveTrans(blas.Trans, out.Slice(0, n, n, n+3), b))
			out.Row(n)[0] = scalar.Make[T](f.Cond(), 0)
			return err
		})
	}
	var qr lapack.QR[T]
	var pivoted lapack.PivotedQR[T]
	leastSquares := func(a, b blas.Matrix[T]) func(blas.Matrix[T]) error {
		return func(out blas.Matrix[T]) error {
			_, err := lapack.LeastSquares(out, a, b)
			return err
		}
	}
	add("Solve", n, 3, func(out blas.Matrix[T]) error { return lapack.Solve(out, a, b) })
	add("pivoted QR", n, 3, func(out blas.Matrix[T]) error { return cmp.Or(pivoted.Factorize(a), pivoted.Solve(out, b)) })
	add("tall QR", m, 2, func(out blas.Matrix[T]) error {
		return cmp.Or(qr.Factorize(tall), qr.SolveTrans(blas.ConjTrans, out, flatB))
	})
	add("tall LeastSquares", cols, 2, leastSquares(tall, tallB))
	add("dependent LeastSquares", cols, 2, leastSquares(dependent, tallB))
	add("wide LeastSquares", m, 2, leastSquares(flat, flatB))
	return all
}

// spectralJobs lists the decompositions, of square matrices of order n and a tall one of m×cols. A run's results are in out only
// if keeps is set, since their accessors allocate.
func spectralJobs[T blas.Number](rng *rand.Rand, keeps bool, n, m, cols int) (all []job[T]) {
	a, tall := random[T](rng, n, n), random[T](rng, m, cols)
	add := func(name string, a blas.Matrix[T], factorize func(blas.Matrix[T]) error, results func() [][]byte) {
		out := blas.NewMatrix[T](1, sha256.Size)
		all = append(all, job[T]{name, out, func() error {
			err := factorize(a)
			if err == nil && keeps {
				for i, b := range sha256.Sum256(slices.Concat(results()...)) {
					out.Data[i] = scalar.Make[T](float64(b), 0)
				}
			}
			return err
		}})
	}
	symmetric, svd, general := new(lapack.EigenSym[T]), new(lapack.SVD[T]), &lapack.Eigen[T]{Left: true}
	ofSVD := func() [][]byte {
		return [][]byte{memory.BytesOf(svd.Values()), memory.BytesOf(svd.U().Data), memory.BytesOf(svd.VH().Data)}
	}
	add("EigenSym", a, symmetric.Factorize, func() [][]byte {
		return [][]byte{memory.BytesOf(symmetric.Values()), memory.BytesOf(symmetric.Vectors().Data)}
	})
	add("SVD", a, svd.Factorize, ofSVD)
	add("tall SVD", tall, svd.Factorize, ofSVD)
	add("Eigen", a, general.Factorize, func() [][]byte {
		return [][]byte{memory.BytesOf(general.Values()), memory.BytesOf(general.Vectors().Data), memory.BytesOf(general.LeftVectors().Data)}
	})
	return all
}

// gonumJobs lists the routes that only Implementation takes.
func gonumJobs(rng *rand.Rand, m, n int) (all []job[float64]) {
	tau, pivots, work := make([]float64, n), make([]int, n), make([]float64, m)
	add := func(name string, rows, cols int, run func(a []float64)) {
		given, out := random[float64](rng, rows, cols), blas.NewMatrix[float64](rows, cols)
		all = append(all, job[float64]{name, out, func() error {
			blas.CopyMatrix(blas.NoTrans, given, out)
			run(out.Data)
			return nil
		}})
	}
	add("Dgetrf", m, n, func(a []float64) { impl.Dgetrf(m, n, a, n, pivots) })
	add("Dgeqrf and Dorgqr", m, n, func(a []float64) {
		impl.Dgeqrf(m, n, a, n, tau, work, m)
		impl.Dorgqr(m, n, n, a, n, tau, work, m)
	})
	add("Dgelqf and Dorglq", n, m, func(a []float64) {
		impl.Dgelqf(n, m, a, m, tau, work, m)
		impl.Dorglq(n, m, n, a, m, tau, work, m)
	})
	return all
}

func TestBitsDoNotDependOnThreads(t *testing.T) {
	inEachType(t, testThreads[float32], testThreads[float64], testThreads[complex64], testThreads[complex128])
	checkThreads(t, gonumJobs(newRand(), 9000, byEffort(20, 70, 130)))
}

func testThreads[T blas.Number](t *testing.T) {
	if testing.Short() && (scalar.IsSingle[T]() || scalar.IsComplex[T]()) {
		t.Skip("the drivers are the same in every type")
	}
	checkThreads(t, jobs[T](newRand(), byEffort(260, 400, 900), byEffort(4200, 9000, 30_000), byEffort(8, 20, 70)))
	checkThreads(t, spectralJobs[T](newRand(), true, byEffort(160, 200, 650), 4200, byEffort(8, 20, 70)))
}

func checkThreads[T blas.Number](t *testing.T, jobs []job[T]) {
	defer backend.SetThreads(defaultThreads)
	for _, j := range jobs {
		backend.SetThreads(1)
		must(t, j.run())
		want := slices.Clone(j.out.Data)
		for _, threads := range byEffort([]int{3}, []int{2, 7}, []int{2, 3, 16}) {
			clear(j.out.Data)
			backend.SetThreads(threads)
			if !pool.Helped(func() { must(t, j.run()) }) {
				t.Errorf("no helper took part in %s", j.name)
			}
			if !sameBits(j.out.Data, want) {
				t.Errorf("%s has other bits on %d threads", j.name, threads)
			}
		}
	}
}

func TestReuseDoesNotAllocate(t *testing.T) {
	backendtest.SkipUnderRace(t)
	inEachType(t, testAllocations[float32], testAllocations[float64], testAllocations[complex64], testAllocations[complex128])
	checkAllocations(t, gonumJobs(newRand(), byEffort(50, 9000, 9000), 20))
}

func testAllocations[T blas.Number](t *testing.T) {
	checkAllocations(t, jobs[T](newRand(), 3, 5, 2))
	checkAllocations(t, spectralJobs[T](newRand(), false, byEffort(35, 100, 300), 2100, 3))
	checkAllocations(t, jobs[T](newRand(), byEffort(20, 140, 400), 4100, byEffort(3, 20, 20)))
}

// It may take a few runs for each helper to have had its turn at every piece, and to have left its scratch memory.
func checkAllocations[T blas.Number](t *testing.T, jobs []job[T]) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // as AllocsPerRun does, which empties that memory each time
	for _, j := range jobs {
		count := 1.0
		for try := 0; try < 5 && count != 0; try++ {
			count = testing.AllocsPerRun(3, func() { must(t, j.run()) })
		}
		if count != 0 {
			t.Errorf("%s allocates %v times, for a result of %d×%d", j.name, count, j.out.Rows, j.out.Cols)
		}
	}
}

func TestFactorsServeManyGoroutines(t *testing.T) {
	rng := newRand()
	a, b := definite[float64](rng, 40), random[float64](rng, 40, 2)
	for _, f := range []squareFactors[float64]{new(lapack.LU[float64]), new(lapack.Cholesky[float64]), new(lapack.QR[float64])} {
		want := blas.NewMatrix[float64](40, 2)
		must(t, cmp.Or(f.Factorize(a), f.Solve(want, b)))
		condition := f.Cond()
		var group sync.WaitGroup
		for range 8 {
			group.Go(func() {
				x := blas.NewMatrix[float64](40, 2)
				if err := f.Solve(x, b); err != nil || !sameBits(x.Data, want.Data) || f.Cond() != condition {
					t.Errorf("%T gives another result beside other calls: %v", f, err)
				}
			})
		}
		group.Wait()
	}
}

func TestBitsAreTheSameOnEveryCPU(t *testing.T) {
	golden.Check(t, "lapack", func(s *golden.Section) {
		addHashes(t, s, "37", jobs[float32](newRand(), 37, 4100, 5))
		addHashes(t, s, "130", jobs[float64](newRand(), 130, 4100, 9))
		addHashes(t, s, "19", jobs[complex64](newRand(), 19, 40, 5))
		addHashes(t, s, "19", jobs[complex128](newRand(), 19, 40, 5))
		addHashes(t, s, "9000", gonumJobs(newRand(), 9000, 3))
		addHashes(t, s, "70", spectralJobs[float64](newRand(), true, 70, 2100, 3))
		addHashes(t, s, "35", spectralJobs[complex64](newRand(), true, 35, 40, 5))
	})
}

// The sizes take the slab kernels, recursion, panels, leaves, divide and conquer, and chains of bulges.
func TestLargeBitsAreTheSameOnEveryCPU(t *testing.T) {
	golden.CheckLarge(t, "lapack", func(s *golden.Section) {
		addSizes[float32](t, s)
		addSizes[float64](t, s)
		addSizes[complex64](t, s)
		addSizes[complex128](t, s)
		addHashes(t, s, "400", jobs[float64](newRand(), 400, 9000, 40))
		addHashes(t, s, "270", spectralJobs[float64](newRand(), true, 270, 9000, 40))
		for _, size := range [][2]int{{12, 7}, {300, 140}, {9000, 37}} {
			addHashes(t, s, fmt.Sprint(size), gonumJobs(newRand(), size[0], size[1]))
			n, work := size[1], make([]float64, size[1])
			a, norms := random[float64](newRand(), n, n), []float64{}
			for _, norm := range []gonumlapack.MatrixNorm{gonumlapack.MaxColumnSum, gonumlapack.MaxRowSum, gonumlapack.Frobenius} {
				norms = append(norms, impl.Dlange(norm, n, n, a.Data, a.Stride, work), impl.Dlansy(norm, blas.Lower, n, a.Data, a.Stride, work))
			}
			golden.Numbers(s, fmt.Sprint("norms ", n), norms)
		}
	})
}

func addSizes[T blas.Number](t *testing.T, s *golden.Section) {
	for _, size := range [][3]int{{3, 5, 2}, {10, 14, 9}, {50, 300, 35}, {135, 8300, 11}} {
		addHashes(t, s, fmt.Sprint(size[0]), jobs[T](newRand(), size[0], size[1], size[2]))
		addHashes(t, s, fmt.Sprint(size[0]), spectralJobs[T](newRand(), true, min(size[0], 100), size[1], size[2]))
	}
	a := random[T](newRand(), 41, 41)
	var lu lapack.LU[T]
	var qr lapack.QR[T]
	var schur lapack.Schur[T]
	must(t, cmp.Or(lu.Factorize(a), schur.Factorize(a), qr.Factorize(random[T](newRand(), 4200, 5))))
	logAbs, sign := lu.LogDet()
	golden.Numbers(s, fmt.Sprintf("%T LogDet, Schur and a tall Q", sign), []T{scalar.Make[T](logAbs, 0), sign}, schur.Form().Data, schur.Vectors().Data, qr.Q().Data)
}

func addHashes[T blas.Number](t *testing.T, s *golden.Section, size string, jobs []job[T]) {
	for _, j := range jobs {
		must(t, j.run())
		golden.Numbers(s, fmt.Sprintf("%T %s %s", T(0), j.name, size), j.out.Data)
	}
}

// Operands on a goroutine's stack must stay there, and helpers must still give the same result.
func TestOperandsOnTheStack(t *testing.T) {
	const n = 100
	rng := newRand()
	given, right, want := random[float64](rng, n, n), random[float64](rng, n, n), blas.NewMatrix[float64](n, n)
	must(t, lapack.Solve(want, given, right))
	solve := func() {
		var a, b [n * n]float64
		onStack, x := blas.Matrix[float64]{Rows: n, Cols: n, Stride: n, Data: a[:]}, blas.Matrix[float64]{Rows: n, Cols: n, Stride: n, Data: b[:]}
		blas.CopyMatrix(blas.NoTrans, given, onStack)
		blas.CopyMatrix(blas.NoTrans, right, x)
		if err := lapack.Solve(x, onStack, x); err != nil || !slices.Equal(b[:], want.Data) {
			t.Error("the result differs:", err)
		}
	}
	pool.Helped(solve)
	backendtest.SkipUnderRace(t)
	backend.SetThreads(1)
	defer backend.SetThreads(defaultThreads)
	if count := testing.AllocsPerRun(3, solve); count != 0 && stack.HoldsOperands && !native.Built {
		t.Errorf("the operands moved to the heap, in %v allocations", count)
	}
}
