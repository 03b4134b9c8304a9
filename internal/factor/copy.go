package factor

import (
	"gonum.org/v1/gonum/blas"

	"github.com/ballast/ballast/internal/dense"
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/span"
	"github.com/ballast/ballast/internal/tuning"
)

// Copy: dst = op(src), for an m×n dst.
func Copy[T scalar.Number](k *kernel.Set[T], op blas.Transpose, m, n int, src, dst Block[T]) {
	switch {
	case m == 0 || n == 0:
	case m*n > tuning.SingleCall:
		dense.CopyMatrix(k, op, m, n, src.Data, src.Stride, dst.Data, dst.Stride)
	case op != blas.NoTrans:
		if k.Transpose(n, m, src.Data, src.Stride, dst.Data, dst.Stride); op == blas.ConjTrans {
			Conjugate(k, m, n, dst)
		}
	case src.Stride == n && dst.Stride == n:
		copy(dst.Data, src.Data[:m*n])
	case n == 1:
		k.CopyStrided(m, src.Data, src.Stride, dst.Data, dst.Stride)
	default:
		k.CopyRows(m, n, src.Data, src.Stride, dst.Data, dst.Stride)
	}
}

// CopyTriangle copies the upper or lower part of an m×n matrix, with its diagonal, and touches no other element.
func CopyTriangle[T scalar.Number](k *kernel.Set[T], upper bool, m, n int, src, dst Block[T]) {
	switch {
	case m == 0 || n == 0:
	case m*n <= tuning.SingleCall:
		var band kernel.Band[T] // set field by field, since copying a new struct stalls
		band.Data, band.Stride, band.Rows, band.Cols, band.From, band.To = dst.Data, dst.Stride, m, n, -m, 1
		if upper {
			band.Rows, band.From, band.To = min(m, n), 0, n
		}
		k.MergeBand(0, &band, src.Data, src.Stride)
	default:
		// The triangle is two smaller ones, and a rectangle beside them.
		half := span.CeilDiv(min(m, n), 2)
		CopyTriangle(k, upper, half, half, src, dst)
		CopyTriangle(k, upper, m-half, n-half, src.From(half, half), dst.From(half, half))
		if upper {
			Copy(k, blas.NoTrans, half, n-half, src.From(0, half), dst.From(0, half))
		} else {
			Copy(k, blas.NoTrans, m-half, half, src.From(half, 0), dst.From(half, 0))
		}
	}
}

// Move is Copy without a transpose, for matrices that may share memory in any way.
func Move[T scalar.Number](k *kernel.Set[T], m, n int, src, dst Block[T]) {
	switch {
	case m == 0 || n == 0 || &src.Data[0] == &dst.Data[0] && src.Stride == dst.Stride:
	case memory.Intersect(src.Data[:(m-1)*src.Stride+n], dst.Data[:(m-1)*dst.Stride+n]):
		saved := Borrow[T](m, n)
		Copy(k, blas.NoTrans, m, n, src, saved)
		Copy(k, blas.NoTrans, m, n, saved, dst)
		saved.Release()
	default:
		Copy(k, blas.NoTrans, m, n, src, dst)
	}
}

// Mirror makes an n×n matrix Hermitian, from its upper or lower triangle.
func Mirror[T scalar.Number](k *kernel.Set[T], upper bool, n int, a Block[T]) {
	if n > kernel.LineLength[T]() {
		half := firstHalf[T](n)
		Mirror(k, upper, half, a)
		Mirror(k, upper, n-half, a.From(half, half))
		if upper {
			Copy(k, blas.ConjTrans, n-half, half, a.From(0, half), a.From(half, 0))
		} else {
			Copy(k, blas.ConjTrans, half, n-half, a.From(half, 0), a.From(0, half))
		}
		return
	}
	along, across := 1, a.Stride // the steps within a row of the triangle that is read, and between its rows
	if upper {
		along, across = across, along
	}
	for i := range n {
		for j := range i {
			a.Data[i*along+j*across] = scalar.Conj(a.Data[i*across+j*along])
		}
		a.Set(i, i, scalar.Real(a.At(i, i)))
	}
}

// Conjugate: A = conj(A).
func Conjugate[T scalar.Number](k *kernel.Set[T], m, n int, a Block[T]) {
	for i := 0; scalar.IsComplex[T]() && n > 0 && i < m; i++ {
		dense.Conjugate(k, a.Row(i, n))
	}
}

// Zero: A = 0.
func Zero[T scalar.Number](m, n int, a Block[T]) {
	switch {
	case m <= 0 || n <= 0:
	case a.Stride == n:
		zero(a.Data[:m*n])
	default:
		for i := range m {
			zero(a.Row(i, n))
		}
	}
}

// zero clears x a chunk at a time, since the runtime cannot preempt clear.
func zero[T scalar.Number](x []T) {
	for chunk := tuning.ChunkBytes / scalar.Size[T](); len(x) > chunk; x = x[chunk:] {
		zeroChunk(x[:chunk])
	}
	clear(x)
}

//go:noinline
func zeroChunk[T scalar.Number](x []T) { clear(x) }

// Identity sets an m×n matrix to ones on its diagonal, and zeros elsewhere.
func Identity[T scalar.Number](m, n int, a Block[T]) {
	Zero(m, n, a)
	setOnes(min(m, n), a)
}

func setOnes[T scalar.Number](n int, a Block[T]) {
	for i := range n {
		a.Set(i, i, 1)
	}
}

// swapRows swaps rows i and pivots[i] of n columns, for each i in rows: from first to last, or backwards to undo that.
func swapRows[T scalar.Number](k *kernel.Set[T], rows span.Span, backwards bool, pivots []int, n int, a Block[T]) {
	i, step := rows.From, 1
	if backwards {
		i, step = rows.To-1, -1
	}
	for left := rows.Len(); left > 0 && n > 0; left, i = left-1, i+step {
		switch x, y := i*a.Stride, pivots[i]*a.Stride; {
		case n == 1:
			a.Data[x], a.Data[y] = a.Data[y], a.Data[x]
		case x != y:
			dense.Swap(k, n, a.Data[x:], 1, a.Data[y:], 1)
		}
	}
}
