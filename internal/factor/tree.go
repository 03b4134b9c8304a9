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

// Tree is the QR factorisation of a Rows×Cols matrix, in a form of Ballast's own that is faster for a tall one.
//
// A tall matrix is cut into leaves: runs of rows that stay in cache, and are factorised independently. Their Rs are stacked,
// and that matrix is a Tree in turn. The last Tree is the root, an ordinary QR, and has the R of the whole. The leaves depend
// only on the shape.
//
// Data has TreeLength elements. A root's are its matrix, its taus and some working memory. Otherwise they are each leaf's LQ
// of its conjugate transpose, followed by its taus, and then the Data of the stacked Rs' Tree.
type Tree[T scalar.Number] struct {
	Rows, Cols int
	Data       []T
	// Order is nil, or else the root has pivoted, and column j of Q·R is column Order[j] of the matrix.
	Order []int
}

// leavesOf returns 1 for a root.
func leavesOf(rows, cols int) int {
	if leaf := tuning.LeafRows(cols); cols > 0 && rows >= leaf {
		return max(2, rows/leaf)
	}
	return 1
}

// leafLayout returns the stride of a leaf's transpose, and the elements that it takes with its taus.
func leafLayout[T scalar.Number](rows, cols, leaves int) (stride, length int) {
	stride = StrideFor[T](1, span.CeilDiv(rows, leaves))
	return stride, cols*stride + kernel.SlabLength[T](cols)
}

// TreeLength returns the elements that a Tree needs.
func TreeLength[T scalar.Number](rows, cols int) int {
	if leaves := leavesOf(rows, cols); leaves > 1 {
		_, length := leafLayout[T](rows, cols, leaves)
		return leaves*length + TreeLength[T](leaves*cols, cols)
	}
	return rows*StrideFor[T](rows, cols) + kernel.SlabLength[T](min(rows, cols)) + workOfSlab[T](cols)
}

// BorrowTree returns a Tree in scratch memory, which must be released.
func BorrowTree[T scalar.Number](rows, cols int) Tree[T] {
	t := Tree[T]{Rows: rows, Cols: cols, Data: scratch.Get[T](TreeLength[T](rows, cols))}
	ClearPadding(rows, cols, BlockOf(t.Data, StrideFor[T](rows, cols)))
	return t
}

// Release gives back a Tree that was borrowed.
func (t *Tree[T]) Release() { scratch.Put(t.Data) }

// leaf returns the ith of several leaves, and its first row.
func (t *Tree[T]) leaf(i, leaves int) (q StoredQ[T], first int) {
	rows := span.Split(t.Rows, 1, i, leaves)
	stride, length := leafLayout[T](t.Rows, t.Cols, leaves)
	own := t.Data[i*length:]
	return StoredQ[T]{Order: rows.Len(), A: BlockOf(own, stride), Tau: own[t.Cols*stride:][:t.Cols], ByRows: true}, rows.From
}

func (t *Tree[T]) stacked(leaves int) Tree[T] {
	_, length := leafLayout[T](t.Rows, t.Cols, leaves)
	return Tree[T]{Rows: leaves * t.Cols, Cols: t.Cols, Data: t.Data[leaves*length:], Order: t.Order}
}

// Root returns the root, whose upper triangle is R.
func (t *Tree[T]) Root() StoredQ[T] {
	if leaves := leavesOf(t.Rows, t.Cols); leaves > 1 {
		above := t.stacked(leaves)
		return above.Root()
	}
	stride := StrideFor[T](t.Rows, t.Cols)
	return StoredQ[T]{Order: t.Rows, A: BlockOf(t.Data, stride), Tau: t.Data[t.Rows*stride:][:min(t.Rows, t.Cols)]}
}

// Factor factorises op(A), where op is NoTrans or ConjTrans, and reports whether the factors are finite.
func (t *Tree[T]) Factor(k *kernel.Set[T], op blas.Transpose, a Block[T]) (isFinite bool) {
	m, n := t.Rows, t.Cols
	if leaves := leavesOf(m, n); leaves > 1 {
		job := leafFactors[T]{k: k, tree: *t, leaves: leaves, op: op, a: a, tops: Borrow[T](leaves*n, n)}
		defer job.tops.Release()
		pool.Run(&job, leaves, teamFor(k, m, n, n+tuning.StreamedColumns))
		above := t.stacked(leaves)
		return above.Factor(k, blas.NoTrans, job.tops)
	}
	own, steps := BlockOf(t.Data, StrideFor[T](m, n)), min(m, n)
	tau := t.Data[m*own.Stride:][:steps]
	Copy(k, op, m, n, a, own)
	if t.Order == nil && own.Stride >= kernel.SlabLength[T](n) && isQRSlab[T](m, n, steps) {
		if reflectWholeSlab(k, m, n, own, tau, t.Data[m*own.Stride+kernel.SlabLength[T](steps):]) {
			return true
		}
		Zero(m, own.Stride, own)
		Copy(k, op, m, n, a, own)
	}
	for j := range t.Order {
		t.Order[j] = j
	}
	if t.Order == nil {
		QR(k, m, n, own, tau)
	} else {
		PivotedQR(k, m, n, 0, own, tau, t.Order)
	}
	return IsFinite(k, steps, n, own) // a NaN or an infinity anywhere reaches these rows
}

type leafFactors[T scalar.Number] struct {
	k       *kernel.Set[T]
	tree    Tree[T]
	leaves  int
	op      blas.Transpose
	a, tops Block[T]
}

func (l *leafFactors[T]) Do(i int) {
	leaf, first := l.tree.leaf(i, l.leaves)
	n := l.tree.Cols
	if l.op == blas.NoTrans {
		Copy(l.k, blas.ConjTrans, n, leaf.Order, l.a.From(first, 0), leaf.A)
	} else {
		Copy(l.k, blas.NoTrans, n, leaf.Order, l.a.From(0, first), leaf.A)
	}
	LQ(l.k, n, leaf.Order, leaf.A, leaf.Tau)
	copyAdjointOfL(l.k, n, n, leaf.A, l.tops.From(i*n, 0))
}

// copyAdjointOfL sets an m×n dst to the conjugate transpose of the lower part of src, with zeros below its diagonal.
func copyAdjointOfL[T scalar.Number](k *kernel.Set[T], m, n int, src, dst Block[T]) {
	Copy(k, blas.ConjTrans, m, n, src, dst)
	for i := range m {
		clear(dst.Row(i, i))
	}
}

// CopyR copies the upper part of an m×n matrix, and writes zeros below it.
func CopyR[T scalar.Number](k *kernel.Set[T], m, n int, src, dst Block[T]) {
	Zero(m, min(m, n), dst)
	CopyTriangle(k, true, m, n, src, dst)
}

// Apply sets C to op(Q)·C, or on the right to C·op(Q), where op(Q) is Q or Qᴴ. breadth is C's other dimension.
//
// Q is the leaves' Qs side by side, times the stack's Q, which acts on the first Cols rows of every leaf.
func (t *Tree[T]) Apply(k *kernel.Set[T], left, adjoint bool, breadth int, c Block[T]) {
	leaves := leavesOf(t.Rows, t.Cols)
	if leaves == 1 || breadth == 0 {
		root := t.Root()
		root.Apply(k, left, adjoint, breadth, c)
		return
	}
	job := leafProducts[T]{k: k, tree: *t, leaves: leaves, left: left, adjoint: adjoint, breadth: breadth, c: c}
	team, above := teamFor(k, t.Rows, t.Cols, 2*breadth+tuning.StreamedColumns), t.stacked(leaves)
	if left == adjoint {
		pool.Run(&job, leaves, team)
	}
	rows, cols := job.dimensions(above.Rows)
	gathered := Borrow[T](rows, cols)
	job.eachTop(gathered, func(m, n int, top, place Block[T]) { Copy(k, blas.NoTrans, m, n, top, place) })
	above.Apply(k, left, adjoint, breadth, gathered)
	job.eachTop(gathered, func(m, n int, top, place Block[T]) { Copy(k, blas.NoTrans, m, n, place, top) })
	gathered.Release()
	if left != adjoint {
		pool.Run(&job, leaves, team)
	}
}

type leafProducts[T scalar.Number] struct {
	k               *kernel.Set[T]
	tree            Tree[T]
	leaves, breadth int
	left, adjoint   bool
	c               Block[T]
}

func (l *leafProducts[T]) Do(i int) {
	leaf, first := l.tree.leaf(i, l.leaves)
	leaf.Apply(l.k, l.left, l.adjoint, l.breadth, l.from(l.c, first))
}

// from and dimensions count along the side of C that Q acts on.

func (l *leafProducts[T]) from(c Block[T], first int) Block[T] {
	if l.left {
		return c.From(first, 0)
	}
	return c.From(0, first)
}

func (l *leafProducts[T]) dimensions(length int) (rows, cols int) {
	if l.left {
		return length, l.breadth
	}
	return l.breadth, length
}

// eachTop visits the part of C at the top of each leaf, and its place among them all.
func (l *leafProducts[T]) eachTop(gathered Block[T], visit func(m, n int, top, place Block[T])) {
	m, n := l.dimensions(l.tree.Cols)
	for i := range l.leaves {
		_, first := l.tree.leaf(i, l.leaves)
		visit(m, n, l.from(l.c, first), l.from(gathered, i*l.tree.Cols))
	}
}

// FormQ sets dst to the first n ≥ min(Rows, Cols) columns of Q.
func (t *Tree[T]) FormQ(k *kernel.Set[T], n int, dst Block[T]) {
	switch hasLeaves := leavesOf(t.Rows, t.Cols) > 1; {
	case hasLeaves && n == t.Cols:
		top := Borrow[T](n, n)
		Identity(n, n, top)
		t.MultiplyThin(k, n, top, dst)
		top.Release()
		return
	case hasLeaves:
		Identity(t.Rows, n, dst)
		t.Apply(k, true, false, n, dst)
		return
	}
	q := t.Root()
	Copy(k, blas.NoTrans, t.Rows, len(q.Tau), q.A, dst)
	q.A = dst
	q.Form(k, n)
}
