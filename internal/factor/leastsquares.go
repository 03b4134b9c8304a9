package factor

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"

	"github.com/ballast/ballast/internal/dense"
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/scratch"
	"github.com/ballast/ballast/internal/span"
	"github.com/ballast/ballast/internal/tuning"
)

// Solve sets X to the shortest solution that minimises ‖A·X − B‖, taking all but the first rank rows of R as zero.
// X may share memory with B.
func (t *Tree[T]) Solve(k *kernel.Set[T], rank, cols int, b, x Block[T]) {
	y := borrow[T](max(t.Rows, t.Cols), cols)
	Copy(k, blas.NoTrans, t.Rows, cols, b, y)
	t.Apply(k, true, true, cols, y)
	if rank == t.Cols {
		SolveTriangle(k, Upper, rank, cols, t.Root().A, y)
	} else {
		second := t.factorRowsOfR(k, rank)
		second.SolveTransposed(k, true, rank, cols, y, y)
		second.release()
	}
	if t.Order == nil {
		Copy(k, blas.NoTrans, t.Cols, cols, y, x)
	}
	for i, to := range t.Order {
		Copy(k, blas.NoTrans, 1, cols, y.From(i, 0), x.From(to, 0))
	}
	y.release()
}

// SolveTransposed is Solve for Aᴴ if adjoint is set, and otherwise for Aᵀ.
func (t *Tree[T]) SolveTransposed(k *kernel.Set[T], adjoint bool, rank, cols int, b, x Block[T]) {
	y := borrow[T](t.Cols, cols)
	if t.Order == nil {
		Copy(k, blas.NoTrans, t.Cols, cols, b, y)
	}
	for i, from := range t.Order {
		Copy(k, blas.NoTrans, 1, cols, b.From(from, 0), y.From(i, 0))
	}
	if !adjoint {
		Conjugate(k, t.Cols, cols, y)
		defer Conjugate(k, t.Rows, cols, x)
	}
	if rank == t.Cols {
		SolveTriangle(k, Upper|Adjoint, rank, cols, t.Root().A, y)
	} else {
		second := t.factorRowsOfR(k, rank)
		second.Solve(k, rank, cols, y, y)
		second.release()
	}
	t.multiplyThin(k, rank, cols, y, x)
	y.release()
}

// multiplyThin: X = Q·[Y; 0], for a Y of so many rows.
func (t *Tree[T]) multiplyThin(k *kernel.Set[T], rows, cols int, y, x Block[T]) {
	Copy(k, blas.NoTrans, rows, cols, y, x)
	Zero(t.Rows-rows, cols, x.From(rows, 0))
	t.Apply(k, true, false, cols, x)
}

// factorRowsOfR returns a Tree, in scratch memory, for the conjugate transpose of R's first rows.
func (t *Tree[T]) factorRowsOfR(k *kernel.Set[T], rows int) Tree[T] {
	r, second := borrow[T](rows, t.Cols), borrowTree[T](t.Cols, rows)
	CopyR(k, rows, t.Cols, t.Root().A, r)
	second.Factor(k, blas.ConjTrans, r)
	r.release()
	return second
}

// RankTolerance returns the size, relative to the largest, below which a diagonal element of the R of an m×n matrix is
// taken for rounding error. That grows with the number of reflectors, and with their length, which leaves keep short.
func RankTolerance[T scalar.Number](m, n int) float64 {
	return float64(2*scalar.Epsilon[T]()*float64(min(m, n))) + float64(2*reflectionNoise[T](max(m, n)))
}

// reflectionNoise is more than the noise of an ordinary sum. Columns of equal numbers are common, and their errors add up.
func reflectionNoise[T scalar.Number](length int) float64 {
	return float64(4 * scalar.Epsilon[T]() * math.Sqrt(float64(min(length, 2*tuning.LeafRows(1)))))
}

// Rank returns how many of the first diagonal elements of a pivoted R exceed tolerance times the very first.
func (t *Tree[T]) Rank(tolerance float64) int {
	root := t.Root()
	for j := range root.Tau {
		if !(scalar.Abs1(root.A.At(j, j))/scalar.Abs1(root.A.At(0, 0)) > tolerance) {
			return j
		}
	}
	return len(root.Tau)
}

// LeastSquares sets X to the shortest solution that minimises ‖A·X − B‖, for an m×n A with elements, and returns the rank
// that it used. If R is not finite, it writes nothing and returns −1. X may share memory with B.
//
// It first reduces A to a square R without pivoting, which is fast, and pivots only if that R is close to singular.
func LeastSquares[T scalar.Number](k *kernel.Set[T], m, n, cols int, a, b, x Block[T]) (rank int) {
	tolerance := RankTolerance[T](m, n)
	if m >= n {
		top := borrow[T](n, n+cols)
		defer top.release()
		reduce(k, m, n, cols, a, b, top)
		if rank = solveSquare(k, blas.NoTrans, n, cols, tolerance, top, top.From(0, n)); rank >= 0 {
			Copy(k, blas.NoTrans, n, cols, top.From(0, n), x)
		}
		return rank
	}
	tree, y := borrowTree[T](n, m), borrow[T](m, cols) // A = Rᴴ·Qᴴ
	defer tree.release()
	defer y.release()
	tree.Factor(k, blas.ConjTrans, a)
	Copy(k, blas.NoTrans, m, cols, b, y)
	if rank = solveSquare(k, blas.ConjTrans, m, cols, tolerance, tree.Root().A, y); rank >= 0 {
		tree.multiplyThin(k, m, cols, y, x)
	}
	return rank
}

// solveSquare overwrites Y with the least-squares solution for op(R), an n×n upper triangle, and returns the rank or −1.
func solveSquare[T scalar.Number](k *kernel.Set[T], op blas.Transpose, n, cols int, tolerance float64, r, y Block[T]) (rank int) {
	if hasIndependentColumns(k, n, tolerance, r) {
		SolveTriangle(k, Upper|FormOf(op), n, cols, r, y)
		return n
	}
	whole, tree := borrow[T](n, n), borrowTree[T](n, n)
	defer whole.release()
	defer tree.release()
	if CopyR(k, n, n, r, whole); !IsFinite(k, n, n, whole) {
		return -1
	}
	tree.Order = scratch.Get[int](n)
	defer scratch.Put(tree.Order)
	tree.Factor(k, op, whole)
	rank = tree.Rank(tolerance)
	tree.Solve(k, rank, cols, y, y)
	return rank
}

// hasIndependentColumns reports whether an upper triangle is finite, and would be far from singular if its columns were
// scaled to length 1. So the answer does not depend on the units of a fit's variables.
func hasIndependentColumns[T scalar.Number](k *kernel.Set[T], n int, tolerance float64, r Block[T]) bool {
	if isInverseBounded(n, 1/tolerance, r) {
		return true
	}
	lengths := scratch.Get[T](n)
	defer scratch.Put(lengths)
	for j := range lengths {
		lengths[j] = scalar.Make[T](dense.Nrm2(k, j+1, r.From(0, j).Data, r.Stride), 0)
	}
	stretch := func(x Block[T]) {
		for j, length := range lengths {
			x.Data[j] = scalar.Scale(length, x.Data[j])
		}
	}
	norm := estimateNorm(k, n, 1, func(x Block[T], adjoint bool) {
		if adjoint {
			stretch(x)
			SolveTriangle(k, Upper|Adjoint, n, 1, r, x)
		} else {
			SolveTriangle(k, Upper, n, 1, r, x)
			stretch(x)
		}
	})
	return norm < 1/tolerance
}

// isInverseBounded is a quick test that settles most cases. It goes through a substitution with the size of every term, as if
// none cancelled, which bounds the sum of each column of the scaled inverse.
func isInverseBounded[T scalar.Number](n int, limit float64, r Block[T]) bool {
	bounds := scratch.Get[float64](n)
	defer scratch.Put(bounds)
	for j := range bounds {
		pivot := scalar.Abs1(r.At(j, j))
		sum := pivot
		for i, bound := range bounds[:j] {
			sum += float64((1 + bound) * scalar.Abs1(r.At(i, j)))
		}
		if bounds[j] = sum / pivot; !(bounds[j] < limit) {
			return false
		}
	}
	return true
}

// reduce sets top to [R Y], where R, on and above the diagonal, is the triangle of an m×n A with m ≥ n, and Y is the first n rows of Qᴴ·B. It goes
// through the leaves of a Tree, but keeps none of them, so it reads a tall A once and needs little memory.
func reduce[T scalar.Number](k *kernel.Set[T], m, n, cols int, a, b, top Block[T]) {
	leaves, both := leavesOf(m, n), n+cols
	if leaves > 1 {
		job := reduction[T]{k: k, m: m, n: n, cols: cols, leaves: leaves, a: a, b: b, tops: borrow[T](leaves*n, both)}
		pool.Run(&job, leaves, teamFor(k, m, n, n+2*cols+tuning.StreamedColumns))
		reduce(k, leaves*n, n, cols, job.tops, job.tops.From(0, n), top)
		job.tops.release()
		return
	}
	root, tau := borrow[T](m, both), scratch.Get[T](n)
	Copy(k, blas.NoTrans, m, n, a, root)
	Copy(k, blas.NoTrans, m, cols, b, root.From(0, n))
	QR(k, m, both, root, tau)
	Copy(k, blas.NoTrans, n, both, root, top)
	root.release()
	scratch.Put(tau)
}

type reduction[T scalar.Number] struct {
	k                  *kernel.Set[T]
	m, n, cols, leaves int
	a, b, tops         Block[T]
}

func (r *reduction[T]) Do(i int) {
	rows, n, both := span.Split(r.m, 1, i, r.leaves), r.n, r.n+r.cols
	leaf, tau := borrow[T](both, rows.Len()), scratch.Get[T](n)
	Copy(r.k, blas.ConjTrans, n, rows.Len(), r.a.From(rows.From, 0), leaf)
	Copy(r.k, blas.ConjTrans, r.cols, rows.Len(), r.b.From(rows.From, 0), leaf.From(n, 0))
	LQ(r.k, both, rows.Len(), leaf, tau)
	copyAdjointOfL(r.k, n, both, leaf, r.tops.From(i*n, 0))
	leaf.release()
	scratch.Put(tau)
}

// SolveInPlace overwrites an m×n A with its QR, or its LQ if it is wide, and the first rows of B with the least-squares or the
// shortest solution for A or Aᴴ. B has max(m, n) rows. It reports whether A has full rank or is zero, and all is finite.
func SolveInPlace[T scalar.Number](k *kernel.Set[T], adjoint bool, m, n, cols int, a, b Block[T]) bool {
	long, short, form := max(m, n), min(m, n), Upper
	q := StoredQ[T]{Order: long, A: a, Tau: scratch.Get[T](short), ByRows: m < n}
	defer scratch.Put(q.Tau)
	isLong := adjoint == q.ByRows
	isApplied := isLong && isTall(m, n)
	switch {
	case q.ByRows: // the long matrix is Aᴴ, and its R is Lᴴ
		form = Lower | Adjoint
		LQ(k, m, n, a, q.Tau)
	case isApplied:
		factorPanelsInTurn(k, m, n, tuning.QRPanel(m, n), a, q.Tau, cols, b)
	default:
		QR(k, m, n, a, q.Tau)
	}
	switch {
	case !IsDiagonalSound(short, a):
		if given := map[bool]int{true: long, false: short}[isLong]; !isZero(m, n, a) || !IsFinite(k, given, cols, b) {
			return false
		}
		Zero(long, cols, b)
	case isLong:
		if !isApplied {
			q.Apply(k, true, true, cols, b)
		}
		SolveTriangle(k, form, short, cols, a, b)
	default:
		SolveTriangle(k, form^Adjoint, short, cols, a, b)
		Zero(long-short, cols, b.From(short, 0))
		q.Apply(k, true, false, cols, b)
	}
	return IsFinite(k, long, cols, b)
}

func isZero[T scalar.Number](m, n int, a Block[T]) bool {
	for i := range m {
		if slices.ContainsFunc(a.Row(i, n), func(x T) bool { return x != 0 }) {
			return false
		}
	}
	return true
}
