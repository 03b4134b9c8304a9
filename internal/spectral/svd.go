package spectral

import (
	"gonum.org/v1/gonum/blas"

	"github.com/ballast/ballast/internal/factor"
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/scratch"
	"github.com/ballast/ballast/internal/tuning"
)

// SVD is the places for A = U·Σ·Vᴴ, for an M×N A. U or VH may be without Data, if it is not wanted. The longer of the two has
// all its vectors if IsFull is set, and otherwise min(M, N) of them.
type SVD[T scalar.Number] struct {
	M, N   int
	Values []float64
	U, VH  factor.Block[T]
	IsFull bool
}

// Solve fills s for the given A. If the shorter vectors are wanted, each gets its sign, and the longer ones follow.
func (s *SVD[T]) Solve(f *kernel.Family, a factor.Block[T]) Outcome {
	k := kernel.Of[T](f)
	t := tallSVD[T]{f: f, k: k, m: s.M, n: s.N, values: s.Values, long: s.U, short: s.VH, op: blas.NoTrans}
	if s.M < s.N { // Aᴴ = V·Σ·Uᴴ
		t.m, t.n, t.long, t.short, t.op = s.N, s.M, s.VH, s.U, blas.ConjTrans
	}
	if t.count = t.n; s.IsFull {
		t.count = t.m
	}
	switch {
	case t.n > 0 && tuning.ReducesFirst(t.m, t.n):
		return t.solveByQR(a)
	case t.n > 0:
		return t.solve(a)
	case t.long.Data != nil:
		factor.Identity(t.count, t.count, t.long)
	}
	return Solved
}

// tallSVD is the SVD of op(A), which is m×n with m ≥ n. long gets op(U), with count vectors, and short gets op(Vᴴ).
type tallSVD[T scalar.Number] struct {
	f           *kernel.Family
	k           *kernel.Set[T]
	op          blas.Transpose
	m, n, count int
	values      []float64
	long, short factor.Block[T]
}

// solveByQR takes the SVD of R, which is far less work if A is tall.
func (t *tallSVD[T]) solveByQR(a factor.Block[T]) Outcome {
	k, n := t.k, t.n
	tree := factor.BorrowTree[T](t.m, n)
	defer tree.Release()
	if !tree.Factor(k, t.op, a) {
		if rows, cols := t.dimensions(t.m, n); factor.IsFinite(k, rows, cols, a) {
			return Overflowed
		}
		return NotFinite
	}
	work := borrowPadded[T](n, n)
	defer work.Release()
	factor.CopyTriangle(k, true, n, n, tree.Root().A, work)
	square := *t
	if square.m, square.count = n, n; t.long.Data == nil {
		return square.solvePadded(work, false)
	}
	square.long = factor.Borrow[T](n, n)
	defer square.long.Release()
	if outcome := square.solvePadded(work, false); outcome != Solved {
		return outcome
	}
	if t.op == blas.NoTrans && t.count == n {
		tree.MultiplyThin(k, n, square.long, t.long)
		return Solved
	}
	isByRows := t.op != blas.NoTrans
	t.startLong(isByRows, t.op, square.long)
	tree.Apply(k, !isByRows, isByRows, t.count, t.long)
	t.fixExtraVectors(isByRows)
	return Solved
}

// dimensions returns those of op(X), for an m×n X.
func (t *tallSVD[T]) dimensions(m, n int) (rows, cols int) {
	if t.op == blas.NoTrans {
		return m, n
	}
	return n, m
}

func (t *tallSVD[T]) solve(a factor.Block[T]) Outcome {
	work := borrowPadded[T](t.m, t.n)
	defer work.Release()
	if factor.Copy(t.k, t.op, t.m, t.n, a, work); !isFinite(t.k, work) {
		return NotFinite
	}
	return t.solvePadded(work, t.op != blas.NoTrans)
}

// solvePadded spoils work. It leaves the long vectors as conjugated rows if isByRows is set, and otherwise as columns.
func (t *tallSVD[T]) solvePadded(work factor.Block[T], isByRows bool) Outcome {
	k, n := t.k, t.n
	numbers, taus, order := scratch.Get[float64](2*n-1), scratch.Get[T](3*n), scratch.Get[int](n)
	defer scratch.Put(numbers)
	defer scratch.Put(taus)
	defer scratch.Put(order)
	exponent, largest := moderate(k, work)
	b := narrow[T]{d: numbers[:n], e: numbers[n:], exponent: exponent, isBidiagonal: true, left: t.long, right: t.short}
	tiny := max(float64(largest*scalar.Epsilon[T]()*scalar.Epsilon[T]()), scalar.LeastNormal[T]())
	q, p := bidiagonalize(k, t.m, n, work, tiny, b.d, b.e, taus)
	if outcome := b.solve(t.f, t.values, order); outcome != Solved || t.long.Data == nil && t.short.Data == nil {
		return outcome
	}
	sorted, phases := factor.Borrow[T](n, n), taus[2*n:]
	defer sorted.Release()
	if t.short.Data != nil {
		p.Apply(k, false, true, n, t.short.From(0, 1))
		gatherRows(k, order, true, phases, t.short, sorted)
		factor.Copy(k, t.op, n, n, sorted, t.short)
	}
	if t.long.Data == nil {
		return Solved
	}
	for i := 0; t.short.Data == nil && i < n; i++ {
		phases[i] = 1
	}
	gatherRows(k, order, false, phases, t.long, sorted)
	if isByRows {
		t.startLong(true, blas.NoTrans, sorted)
	} else {
		t.startLong(false, blas.ConjTrans, sorted)
	}
	q.Apply(k, !isByRows, isByRows, t.count, t.long)
	t.fixExtraVectors(isByRows)
	return Solved
}

// startLong sets long to the identity, with op(top) as its first n×n block.
func (t *tallSVD[T]) startLong(isByRows bool, op blas.Transpose, top factor.Block[T]) {
	if rows, cols := t.m, t.count; t.m > t.n {
		if isByRows {
			rows, cols = cols, rows
		}
		factor.Identity(rows, cols, t.long)
	}
	factor.Copy(t.k, op, t.n, t.n, top, t.long)
}

// fixExtraVectors gives signs to the long vectors that have no singular value.
func (t *tallSVD[T]) fixExtraVectors(isByRows bool) {
	if t.count == t.n {
		return
	}
	x := factor.Borrow[T](t.m, 1)
	for j := t.n; j < t.count; j++ {
		if isByRows {
			fixPhase(t.k, t.long.Row(j, t.m))
			continue
		}
		factor.Copy(t.k, blas.NoTrans, t.m, 1, t.long.From(0, j), x)
		fixPhase(t.k, x.Data)
		factor.Copy(t.k, blas.NoTrans, t.m, 1, x, t.long.From(0, j))
	}
	x.Release()
}
