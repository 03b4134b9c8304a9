package spectral

import (
	"math"

	"github.com/ballast/ballast/internal/dense"
	"github.com/ballast/ballast/internal/factor"
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/scratch"
	"github.com/ballast/ballast/internal/span"
)

// bidiagonalize reduces a padded m×n A, with m ≥ n, to the real Qᴴ·A·P with the diagonal d, and e above it. It returns Q, and P
// without its first row and column. A column that is shorter than tiny counts as zero.
//
// Step j clears column j by a reflector u from the left, and then row j by g from the right. The stored A lags behind: it has
// yet to lose t·gᴴ for the last g, and u·yᵀ for this u. The pass subtracts those and finds the next t. With that it knows each
// row's element of the next column c, and so sums z = cᴴ·A too, from which the next y follows. Thus A is read once a step.
func bidiagonalize[T scalar.Number](k *kernel.Set[T], m, n int, a factor.Block[T], tiny float64, d, e []float64, tau []T) (q, p factor.StoredQ[T]) {
	down, across := borrowVectors[T](4, m), borrowVectors[T](4, n)
	t, nextT, u, c := down.next(), down.next(), down.next(), down.next()
	conjG, y, g, z := across.next(), across.next(), across.next(), across.next()
	leftTau, rightTau := tau[:n], tau[n:2*n-1]
	var all pass[T]
	all.k, all.A, all.Stride, all.R, all.S, all.X, all.YCols = k, a.Data, a.Stride, conjG, y, g, z
	var tauOfG T
	for j := range n {
		// This pass finishes step j−1. It leaves conj(c) in c.
		all.P, all.Q, all.Y, all.bidiagonal = t, u, nextT, bidiagonalStep[T]{j: j, tau: tauOfG, c: c}
		all.run(j, j, m, n)
		t, nextT, u, c = nextT, t, c, u
		copy(conjG[j:n], g[j:n])
		dense.Conjugate(k, conjG[j:n])

		column := u[j:m]
		top := column[0]
		conjTau := factor.NewReflector(k, len(column), column, 1)
		if d[j], _ = scalar.Parts(column[0]); math.Abs(d[j]) < tiny { // z may have underflowed
			conjTau = 0
			clear(column)
		}
		leftTau[j], column[0] = scalar.Conj(conjTau), 1
		if j == n-1 {
			dense.Conjugate(k, column)
			dense.Copy(k, len(column), column, 1, a.From(j, j).Data, a.Stride)
			break
		}

		// y = conj(tau)·uᴴ·(A − t·gᴴ). Below its first element, conj(u) is conj(c)/(top − d[j]).
		row, rest, pending := a.Row(j, n)[j+1:], y[j+1:n], conjG[j+1:n]
		copy(rest, row)
		if conjTau != 0 {
			dense.Axpy(k, len(rest), scalar.Div(1, top-scalar.Make[T](d[j], 0)), z[j+1:], 1, rest, 1)
		}
		dense.Axpy(k, len(rest), -dense.Dot(k, len(column), column, 1, t[j:], 1), pending, 1, rest, 1)
		dense.Scal(k, len(rest), conjTau, rest, 1)
		dense.Conjugate(k, column)

		dense.Axpy(k, len(row), -t[j], pending, 1, row, 1)
		dense.Axpy(k, len(row), -1, rest, 1, row, 1)
		tauOfG = scalar.Conj(factor.NewReflector(k, len(row), row, 1))
		rightTau[j] = tauOfG
		e[j], _ = scalar.Parts(row[0])
		copy(g[j+1:], row)
		dense.Conjugate(k, g[j+2:n])
		g[j], g[j+1] = 0, 1
		t[j], u[j], conjG[j], y[j] = 0, 0, 0, 0 // so that the pass leaves what is finished
	}
	scratch.Put(down.all)
	scratch.Put(across.all)
	return factor.StoredQ[T]{Order: m, A: a, Tau: leftTau}, factor.StoredQ[T]{Order: n - 1, A: a.From(0, 1), Tau: rightTau, ByRows: true}
}

// bidiagonalStep is what a pass needs to find column j, after the reflector from the right with the given tau.
type bidiagonalStep[T scalar.Number] struct {
	j   int
	tau T
	c   []T
}

// finishRows turns Y into t, finds conj(c), and adds cᴴ·A to YCols for the rows below the diagonal. It also stores the last u in
// the column before, while those rows are in cache.
func (s *bidiagonalStep[T]) finishRows(k *kernel.Set[T], r *kernel.Reduction[T], rows, cols span.Span) {
	rows.From = max(rows.From, s.j)
	at := rows.From*r.Stride + s.j
	for i := rows.From; i < rows.To; i, at = i+1, at+r.Stride {
		t := scalar.Mul(s.tau, r.Y[i])
		if r.Y[i], s.c[i] = t, scalar.Conj(r.A[at]-t); s.j > 0 {
			r.A[at-1] = r.Q[i]
		}
	}
	if first := max(rows.From, s.j+1); first < rows.To {
		below := kernel.Panel[T]{Data: r.A[first*r.Stride+cols.From:], Rows: rows.To - first, Cols: cols.Len(), Stride: r.Stride}
		k.AxpyRows(false, 1, &below, s.c[first:], r.YCols[cols.From:])
	}
}
