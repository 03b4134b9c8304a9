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
// Data has TreeLength elements: the matrix, each leaf's taus, and then the Data of the stack.
type Tree[T scalar.Number] struct {
	Rows, Cols int
	Data       []T
	// Order is nil, or else the root has pivoted, and column j of Q·R is column Order[j] of the matrix.
	Order []int
}

// leavesOf returns 1 for a root.
func leavesOf[T scalar.Number](rows, cols int) int {
	if cols == 0 {
		return 1
	}
	return max(1, rows/tuning.LeafRows(cols, scalar.Size[T]()))
}

// TreeLength returns the elements that a Tree needs.
func TreeLength[T scalar.Number](rows, cols int) int {
	leaves := leavesOf[T](rows, cols)
	length := rows*StrideFor[T](rows, cols) + roundUp(leaves*min(rows, cols), kernel.SlabWidth[T]())
	if leaves > 1 {
		length += TreeLength[T](leaves*cols, cols)
	}
	return length
}

func borrowTree[T scalar.Number](rows, cols int) Tree[T] {
	return Tree[T]{Rows: rows, Cols: cols, Data: scratch.Get[T](TreeLength[T](rows, cols))}
}

func (t *Tree[T]) release() { scratch.Put(t.Data) }

func (t *Tree[T]) matrix() Block[T] { return BlockOf(t.Data, StrideFor[T](t.Rows, t.Cols)) }

// leaf returns the ith of so many leaves, and its first row.
func (t *Tree[T]) leaf(i, leaves int) (q StoredQ[T], first int) {
	a, rows, steps := t.matrix(), span.Of(0, t.Rows), min(t.Rows, t.Cols)
	if leaves > 1 {
		rows = span.Split(t.Rows, 8, i, leaves)
	}
	return StoredQ[T]{Order: rows.Len(), A: a.From(rows.From, 0), Tau: t.Data[t.Rows*a.Stride+i*steps:][:steps]}, rows.From
}

func (t *Tree[T]) stacked(leaves int) Tree[T] {
	own := t.Rows*t.matrix().Stride + roundUp(leaves*t.Cols, kernel.SlabWidth[T]())
	return Tree[T]{Rows: leaves * t.Cols, Cols: t.Cols, Data: t.Data[own:], Order: t.Order}
}

// Root returns the root, whose upper triangle is R.
func (t *Tree[T]) Root() StoredQ[T] {
	if leaves := leavesOf[T](t.Rows, t.Cols); leaves > 1 {
		above := t.stacked(leaves)
		return above.Root()
	}
	root, _ := t.leaf(0, 1)
	return root
}

// Factor factorises op(A), where op is NoTrans or ConjTrans. An A without Data stands for the Tree's own matrix.
func (t *Tree[T]) Factor(k *kernel.Set[T], op blas.Transpose, a Block[T]) {
	if leaves := leavesOf[T](t.Rows, t.Cols); leaves > 1 {
		job := leafFactors[T]{k: k, tree: *t, leaves: leaves, op: op, a: a}
		pool.Run(&job, leaves, teamFor[T](t.Rows, t.Cols, t.Cols+tuning.StreamedColumns))
		above := t.stacked(leaves)
		above.Factor(k, blas.NoTrans, Block[T]{})
		return
	}
	root, _ := t.leaf(0, 1)
	if a.Data != nil {
		Copy(k, op, t.Rows, t.Cols, a, root.A)
	}
	if t.Order == nil {
		QR(k, t.Rows, t.Cols, root.A, root.Tau)
		return
	}
	for j := range t.Order {
		t.Order[j] = j
	}
	PivotedQR(k, t.Rows, t.Cols, 0, root.A, root.Tau, t.Order)
}

type leafFactors[T scalar.Number] struct {
	k      *kernel.Set[T]
	tree   Tree[T]
	leaves int
	op     blas.Transpose
	a      Block[T]
}

func (l *leafFactors[T]) Do(i int) {
	leaf, first := l.tree.leaf(i, l.leaves)
	n, above := l.tree.Cols, l.tree.stacked(l.leaves)
	switch {
	case l.a.Data == nil:
	case l.op == blas.NoTrans:
		Copy(l.k, l.op, leaf.Order, n, l.a.From(first, 0), leaf.A)
	default:
		Copy(l.k, l.op, leaf.Order, n, l.a.From(0, first), leaf.A)
	}
	QR(l.k, leaf.Order, n, leaf.A, leaf.Tau)
	CopyR(l.k, n, n, leaf.A, above.matrix().From(i*n, 0))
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
	leaves := leavesOf[T](t.Rows, t.Cols)
	if leaves == 1 || breadth == 0 {
		root := t.Root()
		root.Apply(k, left, adjoint, breadth, c)
		return
	}
	job := leafProducts[T]{k: k, tree: *t, leaves: leaves, left: left, adjoint: adjoint, breadth: breadth, c: c}
	team, above := teamFor[T](t.Rows, t.Cols, 2*breadth+tuning.StreamedColumns), t.stacked(leaves)
	if left == adjoint {
		pool.Run(&job, leaves, team)
	}
	rows, cols := job.dimensions(above.Rows)
	gathered := borrow[T](rows, cols)
	job.eachTop(gathered, func(m, n int, top, place Block[T]) { Copy(k, blas.NoTrans, m, n, top, place) })
	above.Apply(k, left, adjoint, breadth, gathered)
	job.eachTop(gathered, func(m, n int, top, place Block[T]) { Copy(k, blas.NoTrans, m, n, place, top) })
	gathered.release()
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
	if leavesOf[T](t.Rows, t.Cols) > 1 {
		Identity(t.Rows, n, dst)
		t.Apply(k, true, false, n, dst)
		return
	}
	q := t.Root()
	Copy(k, blas.NoTrans, t.Rows, len(q.Tau), q.A, dst)
	q.A = dst
	q.Form(k, n)
}
