package cases

import (
	"slices"

	"github.com/ballast/ballast/bench/internal/must"
	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/lapack"
)

// spectra are eigenvalues and singular values, with vectors ("V") and without ("N").
func spectra[T blas.Number]() []Case {
	var l lister[T, float64]
	for _, n := range []int{8, 16, 32, 64, 128, 300, 1000, 2000} {
		cube := float64(n) * float64(n) * float64(n)
		for _, job := range "VN" {
			share := map[rune]float64{'V': 3, 'N': 1}[job] // these counts of terms are nominal
			l.group = "spectral"
			addSolver(&l, "syev", string(job), n, n, 1, share*2*cube/3, syev[T](job))
			addSolver(&l, "gesdd", string(job), n, n, 1, share*4*cube/3, gesdd[T](job))
			l.group = "general"
			addSolver(&l, "geev", string(job), n, n, 1, (3+share*2)*cube, geev[T](job))
		}
	}
	l.group = "long"
	for _, n := range tallWidths {
		addSolver(&l, "gesdd", "V", tallRows, n, 1, 3*tallRows*float64(n*n), gesdd[T]('V'))
	}
	return l.cases
}

// spectralProblem returns a matrix of independent random numbers, which for syev is Hermitian.
func spectralProblem[T blas.Number](t *Trial, routine string, m, n int) blas.Matrix[T] {
	a := blas.Matrix[T]{Rows: m, Cols: n, Stride: n, Data: memory.Make[T](m * n)}
	for i := range a.Data {
		a.Data[i] = scalar.Make[T](2*t.source.Float64()-1, 2*t.source.Float64()-1)
	}
	for i := 0; routine == "syev" && i < n; i++ {
		for j := range i + 1 {
			a.Data[j*n+i] += scalar.Conj(a.Data[i*n+j])
			a.Data[i*n+j] = scalar.Conj(a.Data[j*n+i])
		}
	}
	return a
}

// checkReals adds Σ |x| to the checksum, for real numbers of T's precision that the peer leaves in the returned memory.
func checkReals[T blas.Number](t *Trial, n int) []T {
	x := make([]T, n)
	checkSizes(t, x)
	return x
}

func checkValues[V blas.Number](t *Trial, values func() []V) {
	t.check(func() (sum float64) {
		for _, value := range values() {
			sum += scalar.Abs1(value)
		}
		return sum
	})
}

// ifComplex returns arguments that only the complex routines take.
func ifComplex[T blas.Number](arguments ...any) []any {
	if scalar.IsComplex[T]() {
		return arguments
	}
	return nil
}

// callWithWork adds a call that has a workspace between the given arguments.
func (s *script[T]) callWithWork(name string, before, after []any) {
	work := s.workspace(func(s *script[T], answer []T) { s.call(name, slices.Concat(before, []any{answer, -1}, after)...) })
	s.call(name, slices.Concat(before, []any{work, len(work)}, after)...)
}

func syev[T blas.Number](job rune) solver[T] {
	return solver[T]{func(t *Trial, a, _ blas.Matrix[T]) func() {
		e := &lapack.EigenSym[T]{ValuesOnly: job == 'N'}
		checkValues(t, e.Values)
		return func() { must.Do(e.Factorize(a)) }
	}, func(s *script[T], n, _, _ int, a, _ []T) {
		a, values, name := s.copied(a), checkReals[T](s.trial, n), symmetricOr[T]("syev", "heev")
		reals, integers := make([]T, n*n+30*n), make([]int32, 10*n+3)
		after := append(ifComplex[T](reals, 2*len(reals)), integers, len(integers))
		s.chooseRoutine(true, func() { s.callWithWork(name+"d", []any{job, 'L', n, a, n, values}, after) }, func() {
			zero := make([]T, 1)
			s.callWithWork(name+"r", []any{job, 'A', 'L', n, a, n, zero, zero, 0, 0, zero, 0, values, make([]T, n*n), n, make([]int32, 2*n)}, after)
		})
	}}
}

func gesdd[T blas.Number](job rune) solver[T] {
	return solver[T]{func(t *Trial, a, _ blas.Matrix[T]) func() {
		svd := &lapack.SVD[T]{ValuesOnly: job == 'N'}
		checkValues(t, svd.Values)
		return func() { must.Do(svd.Factorize(a)) }
	}, func(s *script[T], m, n, _ int, a, _ []T) {
		flag := map[rune]rune{'V': 'S', 'N': 'N'}[job]
		before := []any{flag, m, n, s.copied(a), m, checkReals[T](s.trial, n), memory.Make[T](m * n), m, memory.Make[T](n * n), n}
		s.callWithWork("gesdd", before, append(ifComplex[T](make([]T, 3*n*n+7*n)), make([]int32, 8*n)))
	}}
}

func geev[T blas.Number](job rune) solver[T] {
	return solver[T]{func(t *Trial, a, _ blas.Matrix[T]) func() {
		e := &lapack.Eigen[T]{ValuesOnly: job == 'N'}
		checkValues(t, e.Values)
		return func() { must.Do(e.Factorize(a)) }
	}, func(s *script[T], n, _, _ int, a, _ []T) {
		before := []any{'N', job, n, s.copied(a), n, checkReals[T](s.trial, n)}
		if !scalar.IsComplex[T]() {
			before = append(before, checkReals[T](s.trial, n))
		}
		s.callWithWork("geev", append(before, make([]T, 1), 1, memory.Make[T](n*n), n), ifComplex[T](make([]T, n)))
	}}
}
