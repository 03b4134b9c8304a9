package dense

import (
	"math"

	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/scratch"
)

const (
	baseRows       = 12      // the largest triangle that is worked row by row
	panelRowBytes  = 4 << 10 // of a row of B in one piece
	leastPanelCols = 32
)

// Triangular describes B = alpha·A·B, or the solution of A·X = alpha·B, for an m×n B and a triangular view A.
// Without Left, A is on B's right.
type Triangular[T scalar.Number] struct {
	Solve, Left, Unit bool
	Upper             bool // the triangle that is stored, before any transpose
	M, N              int
	Alpha             T
	A                 View[T]
	B                 []T
	LDB               int
}

// triangular is the one case that all reduce to: A on the left of independent panels of columns.
// For a right-hand A, each panel is a transposed copy of some rows of B, since (B·A)ᵀ = Aᵀ·Bᵀ.
type triangular[T scalar.Number] struct {
	Triangular[T]
	k        *kernel.Set[T]
	panels   int
	threaded bool // too few panels to occupy the team, so each one's products are shared too
}

// Run overwrites B with the result.
func (t Triangular[T]) Run(k *kernel.Set[T]) {
	scaleMatrix(k, whole, t.M, t.N, t.Alpha, t.B, t.LDB)
	if t.Alpha == 0 {
		return
	}
	t.Upper = t.Upper != t.A.transposed
	if !t.Left {
		t.M, t.N, t.A, t.Upper = t.N, t.M, t.A.flip(false), !t.Upper
	}
	if t.N == 1 && (t.A.transposed || !t.A.conj) {
		t.vector(k)
		return
	}
	job := triangular[T]{Triangular: t, k: k, panels: ceilDiv(t.N, panelRowBytes/scalar.Size[T]())}
	team := pool.Plan(productNanos[T](t.M, t.N, t.M/2+baseRows))
	if workers := team.Helpers + 1; workers > 1 {
		job.panels = max(job.panels, min(roundUp(job.panels, workers), t.N/leastPanelCols))
		job.threaded = job.panels < workers
	}
	pool.Run(&job, job.panels, team)
}

// vector is Run for a single column.
func (t *Triangular[T]) vector(k *kernel.Set[T]) {
	shape, inc := Triangle(t.Upper != t.A.transposed, t.M, t.A.stride), 1
	if t.Left {
		inc = t.LDB
	}
	if t.Solve {
		Trsv(k, t.A.flag(), t.Unit, &shape, t.A.data, t.B, inc)
	} else {
		Trmv(k, t.A.flag(), t.Unit, &shape, t.A.data, t.B, inc)
	}
}

func (t *triangular[T]) Do(piece int) {
	cols := split(t.N, t.k.TileCols, piece, t.panels)
	n := cols.len()
	if n == 0 {
		return
	}
	if t.Left {
		t.recurse(span{0, t.M}, n, plain(t.B[cols.from:], t.LDB))
		return
	}
	rows, stride := t.B[cols.from*t.LDB:], paddedStride[T](n)
	copied := scratch.Get[T](t.M * stride)
	plain(rows, t.LDB).flip(false).copyTo(t.k, t.M, n, copied, stride)
	t.recurse(span{0, t.M}, n, plain(copied, stride))
	plain(copied, stride).flip(false).copyTo(t.k, n, t.M, rows, t.LDB)
	scratch.Put(copied)
}

// recurse applies a diagonal block of A to n columns of b. Of its two halves, one depends on the other through a
// general product. A solve needs the other's result, and a multiplication its input.
func (t *triangular[T]) recurse(part span, n int, b View[T]) {
	if part.len() <= baseRows {
		t.base(part, n, b)
		return
	}
	middle := part.from + roundUp(part.len()/2, t.k.TileRows)
	free, dependent := span{part.from, middle}, span{middle, part.to}
	if t.Upper {
		middle = part.to - roundUp(part.len()/2, t.k.TileRows)
		dependent, free = span{part.from, middle}, span{middle, part.to}
	}
	p := product[T]{
		k: t.k, m: dependent.len(), n: n, depth: free.len(), alpha: 1, beta: 1,
		a: t.A.from(dependent.from, free.from), b: b.from(free.from, 0), c: b.data[dependent.from*b.stride:], ldc: b.stride,
	}
	first, second := dependent, free
	if t.Solve {
		first, second, p.alpha = free, dependent, -1
	}
	t.recurse(first, n, b)
	p.run(t.threaded)
	t.recurse(second, n, b)
}

func (t *triangular[T]) base(part span, n int, b View[T]) {
	var coefficients [baseRows]T
	rowStride, colStride := t.A.strides()
	element := func(i, j int) T {
		v := t.A.data[i*rowStride+j*colStride]
		if t.A.conj {
			return scalar.Conj(v)
		}
		return v
	}
	for step := range part.len() {
		i := part.from + step
		if t.Upper == t.Solve {
			i = part.to - 1 - step
		}
		others, row := span{part.from, i}, b.data[i*b.stride:][:n]
		if t.Upper {
			others = span{i + 1, part.to}
		}
		sign := T(-1)
		if !t.Solve {
			if sign = 1; !t.Unit {
				t.k.Scal(element(i, i), row)
			}
		}
		if others.len() > 0 {
			for j := range others.len() {
				coefficients[j] = element(i, others.from+j)
			}
			rows := kernel.Panel[T]{Data: b.data[others.from*b.stride:], Rows: others.len(), Cols: n, Stride: b.stride}
			t.k.AxpyRows(sign, &rows, coefficients[:], row)
		}
		if t.Solve && !t.Unit {
			divide(t.k, row, element(i, i))
		}
	}
}

// divide: x = x / by. Only a complex divisor of ordinary size is inverted first: another's reciprocal may overflow.
func divide[T scalar.Number](k *kernel.Set[T], x []T, by T) {
	if !scalar.IsComplex[T]() {
		k.DivReal(by, x)
		return
	}
	switch size := scalar.Abs1(by); {
	case by == scalar.Real(by) && !math.IsInf(size, 0):
		k.DivReal(by, x)
	case size > 0x1p-60 && size < 0x1p60:
		k.Scal(1/by, x)
	default:
		for i := range x {
			x[i] /= by
		}
	}
}
