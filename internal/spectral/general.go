package spectral

import (
	"math"

	"gonum.org/v1/gonum/blas"

	"github.com/ballast/ballast/internal/dense"
	"github.com/ballast/ballast/internal/factor"
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/scratch"
	"github.com/ballast/ballast/internal/span"
	"github.com/ballast/ballast/internal/tuning"
)

// General is the places for the eigenvalues of a square matrix, and for its vectors if they have Data. A right vector has
// A·v = λ·v, and a left one uᴴ·A = λ·uᴴ.
//
// The vectors are columns of length 1. A real matrix has two for a pair of eigenvalues: the real and imaginary parts of the
// vector of the first, whose imaginary part is positive.
type General[T scalar.Number] struct {
	Values      []complex128
	Left, Right factor.Block[T]
	// Each vector's first element that is at least Closeness times the largest is real and positive.
	Closeness float64
}

// Solve fills g for the given A. A balance that scales usually makes the values more accurate, but it can ruin the vectors.
// So those are checked after a wide one, and found again without it if they fail.
func (g *General[T]) Solve(f *kernel.Family, a factor.Block[T]) Outcome {
	if len(g.Values) == 0 {
		return Solved
	}
	outcome, isDoubtful := g.solve(f, a, true)
	if outcome == Solved && isDoubtful && !g.Fits(f, a) {
		outcome, _ = g.solve(f, a, false)
	}
	return outcome
}

func (g *General[T]) solve(f *kernel.Family, a factor.Block[T], mayScale bool) (outcome Outcome, isDoubtful bool) {
	k, n := kernel.Of[T](f), len(g.Values)
	s := schur[T]{k: k, n: n, h: borrowPadded[T](n, n)}
	defer s.h.Release()
	if factor.Copy(k, blas.NoTrans, n, n, a, s.h); !isFinite(k, s.h) {
		return NotFinite, false
	}
	b := balanceOf(k, n, s.h, mayScale)
	defer b.release()
	if g.Left.Data != nil || g.Right.Data != nil {
		s.zh = borrowPadded[T](n, n)
		defer s.zh.Release()
	}
	exponent, converged := s.decompose(g.Values)
	if !converged {
		return NotConverged, false
	}
	if g.Right.Data != nil {
		g.findVectors(f, &s, b, false, g.Right)
	}
	if g.Left.Data != nil {
		g.findVectors(f, &s, b, true, g.Left)
	}
	return restoreValues(f, exponent, g.Values), b.isWide()
}

// decompose takes H, which may be any padded matrix, to a Schur form over 2^exponent, and sets any zh to Zᴴ.
func (s *schur[T]) decompose(values []complex128) (exponent int, converged bool) {
	k, n, tau := s.k, s.n, scratch.Get[T](s.n)
	exponent, _ = moderate(k, s.h)
	q := hessenberg(k, n, s.h, tau)
	if s.zh.Data != nil {
		rows := factor.StoredQ[T]{Order: n - 1, A: s.zh.From(1, 1), Tau: q.Tau, ByRows: true}
		factor.Copy(k, blas.ConjTrans, n-1, n-1, q.A, rows.A)
		rows.Form(k, n-1)
		s.zh.Set(0, 0, 1)
	}
	scratch.Put(tau)
	clearReflectors(n, s.h)
	if s.solve() > 0 {
		return 0, false
	}
	eigenvalues(s.h, values)
	return exponent, true
}

func restoreValues(f *kernel.Family, exponent int, values []complex128) Outcome {
	k := kernel.Of[complex128](f)
	if exponent == 0 {
		return Solved
	}
	for i, value := range values {
		// A pair must stay one, even if its imaginary part underflows.
		if scaleBy(k, exponent, values[i:i+1]); imag(value) != 0 && imag(values[i]) == 0 {
			values[i] = complex(real(values[i]), math.Copysign(math.SmallestNonzeroFloat64, imag(value)))
		}
	}
	if !factor.IsFinite(k, 1, len(values), factor.BlockOf(values, len(values))) {
		return Overflowed
	}
	return Solved
}

// Schur sets T and Z so that A = Z·T·Zᴴ, and values to T's eigenvalues in its order.
func Schur[T scalar.Number](f *kernel.Family, a factor.Block[T], values []complex128, t, z factor.Block[T]) Outcome {
	k, n := kernel.Of[T](f), len(values)
	if n == 0 {
		return Solved
	}
	s := schur[T]{k: k, n: n, h: borrowPadded[T](n, n), zh: borrowPadded[T](n, n)}
	defer s.h.Release()
	defer s.zh.Release()
	if factor.Copy(k, blas.NoTrans, n, n, a, s.h); !isFinite(k, s.h) {
		return NotFinite
	}
	exponent, converged := s.decompose(values)
	if !converged {
		return NotConverged
	}
	if scaleBy(k, exponent, s.h.Data); exponent > 0 && !isFinite(k, s.h) {
		return Overflowed
	}
	for i := 1; exponent < 0 && i < n; i++ { // a 2×2 block must stay standard, even if its upper element underflows
		if below := s.h.At(i, i-1); below != 0 && s.h.At(i-1, i) == 0 {
			s.h.Set(i-1, i, scalar.Scale(scalar.Make[T](float64(-scalar.LeastNormal[T]()*scalar.Epsilon[T]()), 0), scalar.Sign(below)))
		}
	}
	factor.Copy(k, blas.NoTrans, n, n, s.h, t)
	factor.Copy(k, blas.ConjTrans, n, n, s.zh, z)
	return restoreValues(f, exponent, values)
}

// findVectors fills dst. The left vectors are the right ones of Tᴴ, which is upper triangular again in reverse order. So they
// spoil s, and must come last.
func (g *General[T]) findVectors(f *kernel.Family, s *schur[T], b balance, isLeft bool, dst factor.Block[T]) {
	k, n := s.k, s.n
	job := substitution[T]{k: k, n: n, t: s.h, zh: s.zh, values: g.Values, vectors: dst}
	if isLeft {
		job.values = scratch.Get[complex128](n)
		defer scratch.Put(job.values)
		factor.Copy(k, blas.ConjTrans, n, n, s.h, dst)
		for i := range n {
			dense.Copy(k, n, dst.Row(n-1-i, n), -1, s.h.Row(i, n), 1)
			if i < n/2 {
				dense.Swap(k, n, s.zh.Row(i, n), 1, s.zh.Row(n-1-i, n), 1)
			}
		}
		eigenvalues(s.h, job.values)
	}
	job.run()
	rows := factor.Borrow[T](n, n)
	finish := finishing[T]{wide: kernel.Of[complex128](f), n: n, values: job.values, balance: b, isLeft: isLeft, closeness: g.Closeness, src: dst, dst: rows, bands: 1 + n*n/tuning.PanelElements}
	pool.Run(&finish, finish.bands, dense.Plan(k, float64(float64(n*n)*8*tuning.NanosPerGather)))
	factor.Copy(k, blas.Trans, n, n, rows, dst)
	rows.Release()
}

// finishing undoes the balance of each vector, and gives it its length and its sign. src has them as conjugated rows, and for left
// vectors in reverse order. dst gets them as plain rows.
type finishing[T scalar.Number] struct {
	wide   *kernel.Set[complex128]
	n      int
	values []complex128
	balance
	isLeft    bool
	closeness float64
	src, dst  factor.Block[T]
	bands     int
}

func (f *finishing[T]) Do(band int) {
	n, v := f.n, scratch.Get[complex128](f.n)
	for j, end := span.Edge(n, band, f.bands), span.Edge(n, band+1, f.bands); j < end; j++ {
		pair, to := isPair[T](f.values, j), j
		if pair && imag(f.values[j]) < 0 {
			continue
		}
		if f.isLeft {
			to = n - 1 - j
		}
		f.load(j, pair, v)
		normalize(f.wide, v, f.closeness)
		if pair && f.isLeft {
			to--
		}
		for i, row := 0, f.dst.Row(to, n); i < n; i++ {
			row[i] = fromWide[T](v[i])
		}
		for i := 0; pair && i < n; i++ {
			f.dst.Set(to+1, i, scalar.Make[T](imag(v[i]), 0))
		}
	}
	scratch.Put(v)
}

// load sets v to vector j. A left pair was solved for the conjugate of its eigenvalue.
func (f *finishing[T]) load(j int, isPair bool, v []complex128) {
	for i, x := range f.src.Row(j, f.n) {
		re, im := scalar.Parts(x)
		if im = -im; isPair {
			im, _ = scalar.Parts(f.src.At(j+1, i))
		}
		scale := f.scales[i]
		if f.isLeft {
			if scale = 1 / scale; isPair {
				im = -im
			}
		}
		v[f.origin[i]] = complex(float64(re*scale), float64(im*scale))
	}
}

func normalize(k *kernel.Set[complex128], v []complex128, closeness float64) {
	dense.Scal(k, len(v), complex(1/dense.Nrm2(k, len(v), v, 1), 0), v, 1)
	if len(v) > 16 { // the errors in a sum of many equal squares add up, so a compensated sum corrects the length
		var sum, lost float64
		for _, x := range v {
			term := float64(real(x)*real(x)) + float64(imag(x)*imag(x)) + lost
			next := sum + term
			sum, lost = next, term-(next-sum)
		}
		dense.Scal(k, len(v), complex(1/math.Sqrt(sum), 0), v, 1)
	}
	fixPhaseWithin(k, closeness, v)
}
