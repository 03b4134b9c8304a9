package cases

import (
	"math"
	"slices"
	"strings"

	"github.com/ballast/ballast/bench/internal/must"
	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/lapack"
)

// These cases time package lapack beside a native library's own LAPACK.

// A solver is one problem in the two forms. ours returns the call. theirs adds its calls to the script, after taking and
// making any that only prepare.
type solver[T blas.Number] struct {
	ours   func(t *Trial, a, b blas.Matrix[T]) func()
	theirs func(s *script[T], m, n, cols int, a, b []T)
}

// batchOf returns how many different problems one call solves. Small ones come together, so that a peer's time has no cgo
// crossing to speak of, and nobody's branches are learnt by heart.
func batchOf(m int) int {
	if m <= 32 {
		return 16
	}
	return 1
}

func solvers[T blas.Number]() []Case {
	l := lister[T, float64]{group: "lapack"}
	for _, n := range []int{8, 11, 16, 23, 32, 50, 64, 100, 128, 200, 300, 512, 1000, 2000, 4000} {
		cube, square, many := float64(n)*float64(n)*float64(n), float64(n*n), min(n, 200)
		add := func(name, flags string, cols int, terms float64, s solver[T]) {
			addSolver(&l, name, flags, n, n, cols, terms, s)
		}
		add("getrf", "-", 1, cube/3, getrf[T]())
		add("potrf", "U", 1, cube/6, potrf[T](blas.Upper))
		add("potrf", "L", 1, cube/6, potrf[T](blas.Lower))
		add("geqrf", "-", 1, 2*cube/3, geqrf[T]())
		add("getri", "-", 1, 2*cube/3, getri[T]())
		add("potri", "U", 1, cube/3, potri[T]())
		for _, cols := range []int{1, many} {
			add("getrs", "N", cols, square*float64(cols), getrs[T]())
			add("potrs", "U", cols, square*float64(cols), potrs[T]())
		}
		if n <= 1000 {
			add("gesv", "-", 1, cube/3, gesv[T]())
			add("gels", "N", 1, 2*cube/3, gels[T]())
		}
	}
	l.group = "tall"
	for _, n := range tallWidths {
		addSolver(&l, "geqrf", "-", tallRows, n, 1, tallRows*float64(n*n), geqrf[T]())
		addSolver(&l, "gels", "N", tallRows, n, 1, tallRows*float64(n*n), gels[T]())
	}
	return l.cases
}

const tallRows = 100_000

var tallWidths = []int{20, 70, 200}

func addSolver[T blas.Number](l *lister[T, float64], name, flags string, m, n, cols int, terms float64, s solver[T]) {
	batch := batchOf(m)
	l.add(name, flags, []int{m, n, cols}, float64(batch)*terms, float64(batch*m*(n+cols)), func(t *Trial) func() {
		native, calls := script[T]{trial: t}, make([]func(), batch)
		var all []Call
		for i := range calls {
			a, b := problem[T](t, name, m, n), blas.Matrix[T]{Rows: m, Cols: cols, Stride: cols, Data: Random[T](t, m*cols)}
			if t.Fortran == nil {
				calls[i] = s.ours(t, a, b)
				continue
			}
			s.theirs(&native, m, n, cols, columnMajor(a), columnMajor(b))
			all, native.calls = append(all, native.calls...), nil
		}
		if t.Fortran != nil {
			return t.Fortran(all)
		}
		return func() {
			for _, call := range calls {
				call()
			}
		}
	})
}

// problem returns a random matrix. A Cholesky routine's is Hermitian. Every column has one large element, so that all peers
// get the same answer in single precision too. For LU that is in a random row, which must be swapped.
func problem[T blas.Number](t *Trial, routine string, m, n int) blas.Matrix[T] {
	if slices.Contains([]string{"syev", "gesdd", "geev"}, routine) {
		return spectralProblem[T](t, routine, m, n)
	}
	a, rows := blas.Matrix[T]{Rows: m, Cols: n, Stride: n, Data: Random[T](t, m*n)}, t.source.Perm(n)
	for j := range n {
		if strings.HasPrefix(routine, "po") {
			rows[j] = j
			for i := range j {
				a.Data[j*n+i] = scalar.Conj(a.Data[i*n+j])
			}
		}
		a.Data[rows[j]*n+j] = scalar.Make[T](float64(n+1), 0)
	}
	return a
}

// checkSizes adds Σ |x| to the checksum, which is the same in either layout.
func checkSizes[T blas.Number](t *Trial, x []T) {
	t.check(func() (sum float64) {
		for _, v := range x {
			sum += scalar.Abs1(v)
		}
		return sum
	})
}

// checkDiagonal adds power·Σ log |a[j][j]| to the checksum.
func checkDiagonal[T blas.Number](t *Trial, power float64, n int, a []T, stride int) {
	t.check(func() (sum float64) {
		for j := range n {
			sum += power * math.Log(scalar.Abs(a[j*stride+j]))
		}
		return sum
	})
}

func checked[T blas.Number](t *Trial, rows, cols int) blas.Matrix[T] {
	x := blas.Matrix[T]{Rows: rows, Cols: cols, Stride: cols, Data: memory.Make[T](rows * cols)}
	checkSizes(t, x.Data)
	return x
}

func (s *script[T]) checkedCopy(x []T) []T {
	y := s.copied(x)
	checkSizes(s.trial, y)
	return y
}

func getrf[T blas.Number]() solver[T] {
	return solver[T]{func(t *Trial, a, _ blas.Matrix[T]) func() {
		var f lapack.LU[T]
		t.check(func() float64 { logarithm, _ := f.LogDet(); return logarithm })
		return func() { must.Do(f.Factorize(a)) }
	}, func(s *script[T], n, _, _ int, a, _ []T) {
		a = s.copied(a)
		s.call("getrf", n, n, a, n, make([]int32, n))
		checkDiagonal(s.trial, 1, n, a, n)
	}}
}

// potrf gives the peer the triangle that lies in memory as Ballast's does.
func potrf[T blas.Number](half blas.Uplo) solver[T] {
	return solver[T]{func(t *Trial, a, _ blas.Matrix[T]) func() {
		f := lapack.Cholesky[T]{Triangle: half}
		t.check(f.LogDet)
		return func() { must.Do(f.Factorize(a)) }
	}, func(s *script[T], n, _, _ int, a, _ []T) {
		a = s.copied(a)
		s.call("potrf", 'U'+'L'-rune(half), n, a, n)
		checkDiagonal(s.trial, 2, n, a, n)
	}}
}

func geqrf[T blas.Number]() solver[T] {
	return solver[T]{func(t *Trial, a, _ blas.Matrix[T]) func() {
		var f lapack.QR[T]
		t.check(func() (sum float64) {
			for j, r := 0, f.R(); j < r.Rows; j++ {
				sum += math.Log(scalar.Abs(r.Row(j)[j]))
			}
			return sum
		})
		return func() { must.Do(f.Factorize(a)) }
	}, func(s *script[T], m, n, _ int, a, _ []T) {
		a = s.copied(a)
		checkDiagonal(s.trial, 1, n, a, m)
		s.chooseRoutine(m > n, func() {
			tau := make([]T, n)
			work := s.workspace(func(s *script[T], answer []T) { s.call("geqrf", m, n, a, m, tau, answer, -1) })
			s.call("geqrf", m, n, a, m, tau, work, len(work))
		}, func() {
			other := make([]T, 8)
			blocks := s.workspace(func(s *script[T], answer []T) { s.call("geqr", m, n, a, m, answer, -1, other, -1) })
			work := s.workspace(func(s *script[T], answer []T) { s.call("geqr", m, n, a, m, other, -1, answer, -1) })
			s.call("geqr", m, n, a, m, blocks, len(blocks), work, len(work))
		})
	}}
}

func getri[T blas.Number]() solver[T] {
	return solver[T]{func(t *Trial, a, _ blas.Matrix[T]) func() {
		f, x := new(lapack.LU[T]), checked[T](t, a.Rows, a.Rows)
		must.Do(f.Factorize(a))
		return func() { must.Do(f.Inverse(x)) }
	}, func(s *script[T], n, _, _ int, a, _ []T) {
		pivots := s.factorLU(n, a)
		work := s.workspace(func(s *script[T], answer []T) { s.call("getri", n, a, n, pivots, answer, -1) })
		s.call("getri", n, s.checkedCopy(a), n, pivots, work, len(work))
	}}
}

func (s *script[T]) factorLU(n int, a []T) (pivots []int32) {
	pivots = make([]int32, n)
	s.call("getrf", n, n, a, n, pivots)
	s.take()()
	return pivots
}

func (s *script[T]) factorCholesky(n int, a []T) {
	s.call("potrf", 'L', n, a, n)
	s.take()()
}

// In potri, Ballast fills both triangles and the peer only one, so the checksum is of the diagonal.
func potri[T blas.Number]() solver[T] {
	return solver[T]{func(t *Trial, a, _ blas.Matrix[T]) func() {
		f, x := new(lapack.Cholesky[T]), blas.Matrix[T]{Rows: a.Rows, Cols: a.Rows, Stride: a.Rows, Data: memory.Make[T](len(a.Data))}
		must.Do(f.Factorize(a))
		checkDiagonal(t, 1, x.Rows, x.Data, x.Stride)
		return func() { must.Do(f.Inverse(x)) }
	}, func(s *script[T], n, _, _ int, a, _ []T) {
		s.factorCholesky(n, a)
		a = s.copied(a)
		s.call("potri", 'L', n, a, n)
		checkDiagonal(s.trial, 1, n, a, n)
	}}
}

func getrs[T blas.Number]() solver[T] {
	return solver[T]{func(t *Trial, a, b blas.Matrix[T]) func() {
		f, x := new(lapack.LU[T]), checked[T](t, b.Rows, b.Cols)
		must.Do(f.Factorize(a))
		return func() { must.Do(f.Solve(x, b)) }
	}, func(s *script[T], n, _, cols int, a, b []T) {
		pivots := s.factorLU(n, a)
		s.call("getrs", 'N', n, cols, a, n, pivots, s.checkedCopy(b), n)
	}}
}

func potrs[T blas.Number]() solver[T] {
	return solver[T]{func(t *Trial, a, b blas.Matrix[T]) func() {
		f, x := new(lapack.Cholesky[T]), checked[T](t, b.Rows, b.Cols)
		must.Do(f.Factorize(a))
		return func() { must.Do(f.Solve(x, b)) }
	}, func(s *script[T], n, _, cols int, a, b []T) {
		s.factorCholesky(n, a)
		s.call("potrs", 'L', n, cols, a, n, s.checkedCopy(b), n)
	}}
}

func gesv[T blas.Number]() solver[T] {
	return solver[T]{func(t *Trial, a, b blas.Matrix[T]) func() {
		x := checked[T](t, b.Rows, b.Cols)
		return func() { must.Do(lapack.Solve(x, a, b)) }
	}, func(s *script[T], n, _, cols int, a, b []T) {
		s.call("gesv", n, cols, s.copied(a), n, make([]int32, n), s.checkedCopy(b), n)
	}}
}

// gels is LAPACK's fastest least squares. Unlike LeastSquares, it does not look for the rank.
func gels[T blas.Number]() solver[T] {
	return solver[T]{func(t *Trial, a, b blas.Matrix[T]) func() {
		x := checked[T](t, a.Cols, b.Cols)
		return func() {
			_, err := lapack.LeastSquares(x, a, b)
			must.Do(err)
		}
	}, func(s *script[T], m, n, cols int, a, b []T) {
		a, b = s.copied(a), s.copied(b)
		checkSizes(s.trial, b[:n])
		by := func(name string) func() {
			return func() {
				work := s.workspace(func(s *script[T], answer []T) { s.call(name, 'N', m, n, cols, a, m, b, m, answer, -1) })
				s.call(name, 'N', m, n, cols, a, m, b, m, work, len(work))
			}
		}
		s.chooseRoutine(m > n, by("gels"), by("getsls"))
	}}
}
