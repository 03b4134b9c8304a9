package factor

import (
	"math"

	"gonum.org/v1/gonum/blas"

	"github.com/ballast/ballast/internal/dense"
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/span"
	"github.com/ballast/ballast/internal/tuning"
)

// A reflector is H = I − tau·v·vᴴ, where v[0] = 1. It is unitary, and is chosen so that Hᴴ·x = (beta, 0, …, 0) with a real
// beta, whose sign is opposite to that of re x[0]. If x is like that already, tau is 0. These are LAPACK's conventions.

// NewReflector overwrites x, of n ≥ 1 elements inc apart, with beta and then the rest of v. It returns tau.
// Nothing overflows or underflows unless beta itself does.
func NewReflector[T scalar.Number](k *kernel.Set[T], n int, x []T, inc int) (tau T) {
	re, im := scalar.Parts(x[0])
	if inc == 1 && 1 < n && n <= dense.ShortLength[T]() { // one square root will do, unless the squares are out of range
		rest, limit := k.SumSquares(x[1:n]), kernel.SafeSquares[T]()
		if square := float64(re*re) + float64(im*im) + rest; rest > 1/limit && square < limit {
			beta := float64(math.Sqrt(square) * math.Copysign(1, -re))
			k.Scal(scalar.Div(1, scalar.Make[T](re-beta, im)), x[1:n])
			x[0] = scalar.Make[T](beta, 0)
			return scalar.Make[T]((beta-re)/beta, -im/beta)
		}
	}
	rest := 0.0
	if n > 1 {
		rest = dense.Nrm2(k, n-1, x[inc:], inc)
	}
	if rest == 0 && im == 0 {
		return 0
	}
	norm, unscale := scalar.Hypot(scalar.Hypot(re, im), rest), 1.0
	if limit := scalar.RootOfLargest[T](); norm > limit || norm < 1/limit {
		if unscale = limit; norm < 1 {
			unscale = 1 / limit
		}
		dense.Scal(k, n, scalar.Make[T](1/unscale, 0), x, inc)
		norm = dense.Nrm2(k, n, x, inc)
		re, im = scalar.Parts(x[0])
	}
	beta := -math.Copysign(norm, re)
	if n > 1 {
		dense.Scal(k, n-1, scalar.Div(1, scalar.Make[T](re-beta, im)), x[inc:], inc)
	}
	x[0] = scalar.Make[T](float64(beta*unscale), 0)
	return scalar.Make[T]((beta-re)/beta, -im/beta)
}

// reflectors is a product of them, Q = H₀·H₁·… = I − V·G⁻ᴴ·Vᴴ. V is rows×count, with its ones and zeros written out.
// G is the lower triangle of VᴴV, but with 1/conj(tau) on the diagonal. Where tau is 0, that is infinite, and a solve with G
// gives 0 as it should.
type reflectors[T scalar.Number] struct {
	k           *kernel.Set[T]
	rows, count int
	// One of V and its adjoint Vᴴ may be without Data. To have both spares each of many products a transposing copy.
	v, adjoint, g Block[T]
}

// Release gives back matrices that were borrowed.
func (r *reflectors[T]) Release() {
	r.v.Release()
	r.adjoint.Release()
	r.g.Release()
}

func setDiagonalOfG[T scalar.Number](tau []T, g Block[T]) {
	for j, t := range tau {
		inverse := scalar.Make[T](math.Inf(1), 0)
		if t != 0 {
			inverse = scalar.Div(1, scalar.Conj(t))
		}
		g.Set(j, j, inverse)
	}
}

// plain returns V as an operand.
func (r *reflectors[T]) plain() (blas.Transpose, Block[T]) {
	if r.v.Data != nil {
		return blas.NoTrans, r.v
	}
	return blas.ConjTrans, r.adjoint
}

// vh returns Vᴴ as an operand.
func (r *reflectors[T]) vh() (blas.Transpose, Block[T]) {
	if r.adjoint.Data != nil {
		return blas.NoTrans, r.adjoint
	}
	return blas.ConjTrans, r.v
}

// applyLeft: C = Q·C or Qᴴ·C, for a C with so many columns.
func (r *reflectors[T]) applyLeft(adjoint bool, cols int, c Block[T]) {
	if cols == 0 {
		return
	}
	w := Borrow[T](r.count, cols)
	r.project(cols, c, w)
	SolveTriangle(r.k, r.formOfG(adjoint), r.count, cols, r.g, w)
	op, v := r.plain()
	Multiply(r.k, op, blas.NoTrans, r.rows, cols, r.count, -1, v, w, 1, c)
	w.Release()
}

// applyRight: C = C·Q or C·Qᴴ, for a C with so many rows.
func (r *reflectors[T]) applyRight(adjoint bool, rows int, c Block[T]) {
	if rows == 0 {
		return
	}
	w := Borrow[T](rows, r.count)
	op, v := r.plain()
	Multiply(r.k, blas.NoTrans, op, rows, r.count, r.rows, 1, c, v, 0, w)
	SolveTriangle(r.k, r.formOfG(adjoint)|onRight, rows, r.count, r.g, w)
	op, vh := r.vh()
	Multiply(r.k, blas.NoTrans, op, rows, r.rows, r.count, -1, w, vh, 1, c)
	w.Release()
}

func (r *reflectors[T]) formOfG(adjoint bool) Form {
	if adjoint {
		return Lower
	}
	return Lower | Adjoint
}

// project: W = Vᴴ·C. A tall V is cut into parts for the threads, whose products are then added in order.
func (r *reflectors[T]) project(cols int, c, w Block[T]) {
	if !isTall(r.rows, max(r.count, cols)) || r.v.Data == nil {
		op, vh := r.vh()
		Multiply(r.k, op, blas.NoTrans, r.count, cols, r.rows, 1, vh, c, 0, w)
		return
	}
	parts := min(r.rows/max(tuning.TallRows/4, 4*cols), tuning.MostProjectedParts)
	job := projection[T]{k: r.k, rows: r.rows, count: r.count, cols: cols, parts: parts, v: r.v, c: c, sums: Borrow[T](parts*r.count, cols)}
	pool.Run(&job, parts, teamFor(r.k, r.rows, r.count, cols+tuning.StreamedColumns))
	Copy(r.k, blas.NoTrans, r.count, cols, job.sums, w)
	for i := r.count; i < parts*r.count; i++ {
		dense.Axpy(r.k, cols, 1, job.sums.Row(i, cols), 1, w.Row(i%r.count, cols), 1)
	}
	job.sums.Release()
}

// isTall reports whether a matrix is better cut between its rows than between its columns.
func isTall(rows, cols int) bool { return rows > tuning.TallRows && rows/tuning.TallRatio > cols }

type projection[T scalar.Number] struct {
	k                        *kernel.Set[T]
	rows, count, cols, parts int
	v, c, sums               Block[T]
}

func (p *projection[T]) Do(part int) {
	rows := span.Split(p.rows, 8, part, p.parts)
	Multiply(p.k, blas.ConjTrans, blas.NoTrans, p.count, p.cols, rows.Len(), 1, p.v.From(rows.From, 0), p.c.From(rows.From, 0), 0, p.sums.From(part*p.count, 0))
}
