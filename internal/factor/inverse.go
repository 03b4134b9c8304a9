package factor

import (
	"gonum.org/v1/gonum/blas"

	"github.com/ballast/ballast/internal/dense"
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/scratch"
	"github.com/ballast/ballast/internal/span"
	"github.com/ballast/ballast/internal/tuning"
)

// An inverse X is found a row at a time, from X·A = I. That keeps X·A − I small, as in LAPACK, and so X·b accurate.

func isSmallInverse[T scalar.Number](n int) bool { return n*scalar.Size[T]() <= tuning.InverseRowBytes }

// InvertTriangle overwrites an n×n triangle, which is Upper or Lower and perhaps Unit, with its inverse X.
// For an upper one, X₁₂ = −X₁₁·U₁₂·U₂₂⁻¹.
func InvertTriangle[T scalar.Number](k *kernel.Set[T], form Form, n int, a Block[T]) {
	if isSmallInverse[T](n) {
		both := Borrow[T](2*n, n)
		x := both.From(n, 0)
		solveIdentity(k, form|Adjoint, n, a, both)
		Copy(k, blas.ConjTrans, n, n, both, x)
		switch {
		case !form.has(Unit):
			CopyTriangle(k, form.has(Upper), n, n, x, a)
		case form.has(Upper):
			CopyTriangle(k, true, n-1, n-1, x.From(0, 1), a.From(0, 1))
		default:
			CopyTriangle(k, false, n-1, n-1, x.From(1, 0), a.From(1, 0))
		}
		both.Release()
		return
	}
	half := firstHalf[T](n)
	first, second, corner, rows := a, a.From(half, half), a.From(0, half), half
	if !form.has(Upper) {
		first, second, corner, rows = second, first, a.From(half, 0), n-half
	}
	InvertTriangle(k, form, rows, first)
	multiplyTriangle(k, form, rows, n-rows, -1, first, corner)
	SolveTriangle(k, form|onRight, rows, n-rows, second, corner)
	InvertTriangle(k, form, n-rows, second)
}

// solveIdentity sets all of X to the inverse of a small triangle. It takes a few columns at a time, to skip their zeros.
func solveIdentity[T scalar.Number](k *kernel.Set[T], form Form, n int, a, x Block[T]) {
	Identity(n, n, x)
	step := max(kernel.LineLength[T](), tuning.IdentityColumns)
	for j := 0; j < n; j += step {
		cols := min(step, n-j)
		if form.has(Upper) != form.has(Adjoint) {
			SolveTriangle(k, form, j+cols, cols, a, x.From(0, j))
		} else {
			SolveTriangle(k, form, n-j, cols, a.From(j, j), x.From(j, j))
		}
	}
}

// InvertLU sets X = A⁻¹ = U⁻¹·L⁻¹·P, from the factors of an n×n A. X may be the factors' own memory.
func InvertLU[T scalar.Number](k *kernel.Set[T], n int, lu Block[T], pivots []int, x Block[T]) {
	if n*scalar.Size[T]() <= tuning.CopiedInverseRowBytes { // the kernels are faster on the left, so this finds Xᴴ
		y := Borrow[T](n, n)
		solveIdentity(k, Upper|Adjoint, n, lu, y)
		SolveTriangle(k, Lower|Unit|Adjoint, n, n, lu, y)
		swapRows(k, span.Of(0, n), true, pivots, n, y)
		Copy(k, blas.ConjTrans, n, n, y, x)
		y.Release()
		return
	}
	if &x.Data[0] != &lu.Data[0] {
		Copy(k, blas.NoTrans, n, n, lu, x)
	}
	InvertTriangle(k, Upper, n, x)
	// X·L = U⁻¹ is solved from right to left. Each band of L's columns is first moved out, since X takes its place.
	width := tuning.InverseBand(n)
	l := Borrow[T](n, width)
	for end := n; end > 0; {
		start := (end - 1) / width * width
		cols, band := end-start, x.From(0, start)
		Copy(k, blas.NoTrans, n-start, cols, band.From(start, 0), l)
		for i := start; i < n; i++ {
			clear(band.Row(i, min(i-start, cols)))
		}
		Multiply(k, blas.NoTrans, blas.NoTrans, n, cols, n-end, -1, x.From(0, end), l.From(cols, 0), 1, band)
		SolveTriangle(k, Lower|Unit|onRight, n, cols, l, band)
		end = start
	}
	l.Release()
	unpivotColumns(k, n, pivots, x)
}

// unpivotColumns sets X = X·P, for an n×n X.
func unpivotColumns[T scalar.Number](k *kernel.Set[T], n int, pivots []int, x Block[T]) {
	from := scratch.Get[int32](n)
	for j := range from {
		from[j] = int32(j)
	}
	for j := n - 1; j >= 0; j-- {
		from[j], from[pivots[j]] = from[pivots[j]], from[j]
	}
	job := columnGather[T]{from: from, x: x, bands: span.CeilDiv(n*n, tuning.PanelElements)}
	pool.Run(&job, job.bands, dense.Plan(k, float64(float64(n*n)*tuning.NanosPerGather)))
	scratch.Put(from)
}

// columnGather moves column from[j] of a square X to column j, in bands of rows.
type columnGather[T scalar.Number] struct {
	from  []int32
	x     Block[T]
	bands int
}

func (g *columnGather[T]) Do(band int) {
	n := len(g.from)
	saved := scratch.Get[T](n)
	for i, end := span.Edge(n, band, g.bands), span.Edge(n, band+1, g.bands); i < end; i++ {
		row := g.x.Row(i, n)
		copy(saved, row)
		for j, from := range g.from {
			row[j] = saved[from]
		}
	}
	scratch.Put(saved)
}

// InvertCholesky overwrites the Cholesky factor of an n×n A with the same triangle of A⁻¹ = U⁻¹·U⁻ᴴ.
func InvertCholesky[T scalar.Number](k *kernel.Set[T], upper bool, n int, a Block[T]) {
	if n <= tuning.WholeInverseOrder {
		whole := Borrow[T](n, n)
		WholeInverseOfCholesky(k, upper, n, a, whole)
		CopyTriangle(k, upper, n, n, whole, a)
		whole.Release()
		return
	}
	InvertTriangle(k, triangleOf(upper), n, a)
	squareTriangle(k, upper, n, a)
}

// WholeInverseOfCholesky sets both triangles of X to A⁻¹, and leaves the factor as it is.
func WholeInverseOfCholesky[T scalar.Number](k *kernel.Set[T], upper bool, n int, a, x Block[T]) {
	if n > tuning.WholeInverseOrder {
		CopyTriangle(k, upper, n, n, a, x)
		InvertCholesky(k, upper, n, x)
		Mirror(k, upper, n, x)
		return
	}
	// This is L⁻ᴴ·L⁻¹. Its two triangles sum the same terms in the same order, so it is exactly Hermitian.
	form, inverse := Lower, Borrow[T](n, n)
	if upper {
		form = Upper | Adjoint
	}
	solveIdentity(k, form, n, a, inverse)
	for i := 0; i < n; i += tuning.WholeInverseRows { // L⁻ᴴ has zeros before its diagonal
		Multiply(k, blas.ConjTrans, blas.NoTrans, min(tuning.WholeInverseRows, n-i), n, n-i, 1, inverse.From(i, i), inverse.From(i, 0), 0, x.From(i, 0))
	}
	inverse.Release()
}

// squareTriangle overwrites an upper triangle X with that of X·Xᴴ, or a lower one with that of Xᴴ·X.
func squareTriangle[T scalar.Number](k *kernel.Set[T], upper bool, n int, x Block[T]) {
	if isSmallInverse[T](n) {
		whole, square := BorrowZeros[T](n, n), Borrow[T](n, n)
		CopyTriangle(k, upper, n, n, x, whole)
		left, right := blas.ConjTrans, blas.NoTrans
		if upper {
			left, right = right, left
		}
		Multiply(k, left, right, n, n, n, 1, whole, whole, 0, square)
		CopyTriangle(k, upper, n, n, square, x)
		whole.Release()
		square.Release()
		return
	}
	half := firstHalf[T](n)
	rest, last := n-half, x.From(half, half)
	squareTriangle(k, upper, half, x)
	if upper {
		addSquare(k, true, blas.NoTrans, half, rest, 1, x.From(0, half), 1, x)
		multiplyTriangle(k, Upper|Adjoint|onRight, half, rest, 1, last, x.From(0, half))
	} else {
		addSquare(k, false, blas.ConjTrans, half, rest, 1, x.From(half, 0), 1, x)
		multiplyTriangle(k, Lower|Adjoint, rest, half, 1, last, x.From(half, 0))
	}
	squareTriangle(k, upper, rest, last)
}

// Invert sets X = A⁻¹ = R⁻¹·Qᴴ, for a square A that is not pivoted.
func (t *Tree[T]) Invert(k *kernel.Set[T], x Block[T]) {
	n := t.Cols
	CopyR(k, n, n, t.Root().A, x)
	InvertTriangle(k, Upper, n, x)
	t.Apply(k, false, true, n, x)
}
