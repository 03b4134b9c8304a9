package factor

import (
	"gonum.org/v1/gonum/blas"

	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/scratch"
	"github.com/ballast/ballast/internal/span"
	"github.com/ballast/ballast/internal/tuning"
)

// Solve sets X to the shortest solution that minimises ‖M·X − B‖, taking all but the first rank rows of R as zero. M is A, or Aᴴ
// if adjoint is set, or the conjugate of that. X may share memory with B.
func (t *Tree[T]) Solve(k *kernel.Set[T], adjoint, conjugate bool, rank, cols int, b, x Block[T]) {
	given, found := t.Rows, t.Cols
	if adjoint {
		given, found = found, given
	}
	y := Borrow[T](max(given, found), cols)
	if !adjoint || t.Order == nil {
		Copy(k, blas.NoTrans, given, cols, b, y)
	}
	for i := 0; adjoint && i < len(t.Order); i++ {
		Copy(k, blas.NoTrans, 1, cols, b.From(t.Order[i], 0), y.From(i, 0))
	}
	if conjugate {
		Conjugate(k, given, cols, y)
		defer Conjugate(k, found, cols, x)
	}
	if adjoint {
		t.solveAdjointInPlace(k, rank, cols, y)
	} else {
		t.solveInPlace(k, rank, cols, y)
	}
	if adjoint || t.Order == nil {
		Copy(k, blas.NoTrans, found, cols, y, x)
	}
	for i := 0; !adjoint && i < len(t.Order); i++ {
		Copy(k, blas.NoTrans, 1, cols, y.From(i, 0), x.From(t.Order[i], 0))
	}
	y.Release()
}

// These two overwrite Y, which has room for the solution too, and ignore the order of the columns.

func (t *Tree[T]) solveInPlace(k *kernel.Set[T], rank, cols int, y Block[T]) {
	t.Apply(k, true, true, cols, y)
	if rank == t.Cols {
		SolveTriangle(k, Upper, rank, cols, t.Root().A, y)
		return
	}
	second := t.factorRowsOfR(k, rank)
	second.solveAdjointInPlace(k, rank, cols, y)
	second.Release()
}

func (t *Tree[T]) solveAdjointInPlace(k *kernel.Set[T], rank, cols int, y Block[T]) {
	if rank == t.Cols {
		SolveTriangle(k, Upper|Adjoint, rank, cols, t.Root().A, y)
	} else {
		second := t.factorRowsOfR(k, rank)
		second.solveInPlace(k, rank, cols, y)
		second.Release()
	}
	Zero(t.Rows-rank, cols, y.From(rank, 0))
	t.Apply(k, true, false, cols, y)
}

// factorRowsOfR returns a Tree, in scratch memory, for the conjugate transpose of R's first rows.
func (t *Tree[T]) factorRowsOfR(k *kernel.Set[T], rows int) Tree[T] {
	r, second := Borrow[T](rows, t.Cols), BorrowTree[T](t.Cols, rows)
	CopyR(k, rows, t.Cols, t.Root().A, r)
	second.Factor(k, blas.ConjTrans, r)
	r.Release()
	return second
}

// RankTolerance returns the size, relative to the largest, below which a diagonal element of the R of an m×n matrix is
// taken for rounding error. Columns of equal numbers are common, and their errors grow in step with their length, up to that
// of the longest run that a kernel sums.
func RankTolerance[T scalar.Number](m, n int) float64 {
	const longestRun = 1024
	return float64(2 * scalar.Epsilon[T]() * float64(min(m, n)+min(max(m, n), longestRun)))
}

// Rank returns how many of the first diagonal elements of a pivoted R exceed tolerance times the very first.
func (t *Tree[T]) Rank(tolerance float64) int {
	root := t.Root()
	for j := range root.Tau {
		if !(scalar.Abs1(root.A.At(j, j))/max(scalar.Abs1(root.A.At(0, 0)), scalar.LeastNormal[T]()) > tolerance) {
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
		top := Borrow[T](n, n+cols)
		defer top.Release()
		reduce(k, m, n, cols, a, b, top)
		if rank = solveSquare(k, blas.NoTrans, n, cols, tolerance, top, top.From(0, n)); rank >= 0 {
			Copy(k, blas.NoTrans, n, cols, top.From(0, n), x)
		}
		return rank
	}
	tree, y := BorrowTree[T](n, m), Borrow[T](m, cols) // A = Rᴴ·Qᴴ
	defer tree.Release()
	defer y.Release()
	tree.Factor(k, blas.ConjTrans, a)
	Copy(k, blas.NoTrans, m, cols, b, y)
	if rank = solveSquare(k, blas.ConjTrans, m, cols, tolerance, tree.Root().A, y); rank >= 0 {
		tree.MultiplyThin(k, cols, y, x)
	}
	return rank
}

// solveSquare overwrites Y with the least-squares solution for op(R), an n×n upper triangle, and returns the rank or −1.
func solveSquare[T scalar.Number](k *kernel.Set[T], op blas.Transpose, n, cols int, tolerance float64, r, y Block[T]) (rank int) {
	if hasIndependentColumns(k, n, tolerance, r) {
		SolveTriangle(k, Upper|FormOf(op), n, cols, r, y)
		return n
	}
	whole, tree := Borrow[T](n, n), BorrowTree[T](n, n)
	defer whole.Release()
	defer tree.Release()
	if CopyR(k, n, n, r, whole); !IsFinite(k, n, n, whole) {
		return -1
	}
	tree.Order = scratch.Get[int](n)
	defer scratch.Put(tree.Order)
	tree.Factor(k, op, whole)
	rank = tree.Rank(tolerance)
	tree.Solve(k, false, false, rank, cols, y, y)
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
		lengths[j] = scalar.Make[T](lengthOfColumn(k, j, r), 0)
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
		sum := pivot + scalar.LeastNormal[T]()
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
		job := reduction[T]{k: k, m: m, n: n, cols: cols, leaves: leaves, a: a, b: b, tops: Borrow[T](leaves*n, both)}
		pool.Run(&job, leaves, teamFor(k, m, n, n+2*cols+tuning.StreamedColumns))
		reduce(k, leaves*n, n, cols, job.tops, job.tops.From(0, n), top)
		job.tops.Release()
		return
	}
	root, tau := Borrow[T](m, both), scratch.Get[T](n)
	Copy(k, blas.NoTrans, m, n, a, root)
	Copy(k, blas.NoTrans, m, cols, b, root.From(0, n))
	QR(k, m, both, root, tau)
	Copy(k, blas.NoTrans, n, both, root, top)
	root.Release()
	scratch.Put(tau)
}

type reduction[T scalar.Number] struct {
	k                  *kernel.Set[T]
	m, n, cols, leaves int
	a, b, tops         Block[T]
}

func (r *reduction[T]) Do(i int) {
	rows, n, both := span.Split(r.m, 1, i, r.leaves), r.n, r.n+r.cols
	leaf, tau := Borrow[T](both, rows.Len()), scratch.Get[T](n)
	Copy(r.k, blas.ConjTrans, n, rows.Len(), r.a.From(rows.From, 0), leaf)
	Copy(r.k, blas.ConjTrans, r.cols, rows.Len(), r.b.From(rows.From, 0), leaf.From(n, 0))
	LQ(r.k, both, rows.Len(), leaf, tau)
	copyAdjointOfL(r.k, n, both, leaf, r.tops.From(i*n, 0))
	leaf.Release()
	scratch.Put(tau)
}
