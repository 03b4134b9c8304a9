package dense

import (
	"gonum.org/v1/gonum/blas"

	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/scalar"
)

// View is op(A) for a row-major A, without its dimensions.
type View[T scalar.Number] struct {
	data             []T
	stride           int
	transposed, conj bool
}

// Op returns the view of a that t asks for.
func Op[T scalar.Number](t blas.Transpose, a []T, lda int) View[T] {
	return View[T]{a, lda, t != blas.NoTrans, conjugates[T](t)}
}

func plain[T scalar.Number](a []T, lda int) View[T] { return View[T]{data: a, stride: lda} }

// flag undoes Op. No flag stands for a view that is conjugated but not transposed.
func (v View[T]) flag() blas.Transpose {
	switch {
	case v.conj:
		return blas.ConjTrans
	case v.transposed:
		return blas.Trans
	}
	return blas.NoTrans
}

// strides returns the distances between rows and between columns.
func (v View[T]) strides() (row, col int) {
	if v.transposed {
		return 1, v.stride
	}
	return v.stride, 1
}

// from returns the view that starts at element (i, j).
func (v View[T]) from(i, j int) View[T] {
	row, col := v.strides()
	v.data = v.data[i*row+j*col:]
	return v
}

// flip returns the transpose, or the conjugate transpose.
func (v View[T]) flip(conj bool) View[T] {
	v.transposed, v.conj = !v.transposed, v.conj != conj
	return v
}

// copyTo writes the view's first m×n elements to dst.
func (v View[T]) copyTo(k *kernel.Set[T], m, n int, dst []T, stride int) {
	if v.transposed {
		// A band of rows at a time, to bound the kernel's run.
		band := roundUp(panelElements/m+1, 8)
		for j := 0; j < n; j += band {
			k.Transpose(min(band, n-j), m, v.data[j*v.stride:], v.stride, dst[j:], stride)
		}
	}
	for i := 0; i < m && (v.conj || !v.transposed); i++ {
		row := dst[i*stride:][:n]
		if !v.transposed {
			copy(row, v.data[i*v.stride:])
		}
		if v.conj {
			conjugate(k, row)
		}
	}
}

// half selects the elements of a square matrix that a routine may touch.
type half int

const (
	whole half = iota
	upperHalf
	lowerHalf
)

func halfOf(upper bool) half {
	if upper {
		return upperHalf
	}
	return lowerHalf
}

// of returns those of cols that row i has.
func (h half) of(i int, cols span) span {
	switch h {
	case upperHalf:
		cols.from = min(max(cols.from, i), cols.to)
	case lowerHalf:
		cols.to = max(min(cols.to, i+1), cols.from)
	case whole:
	}
	return cols
}

// scaleMatrix: C = beta·C.
func scaleMatrix[T scalar.Number](k *kernel.Set[T], h half, m, n int, beta T, c []T, ldc int) {
	switch {
	case beta == 1:
	case h == whole && ldc == n:
		Scal(k, m*n, beta, c, 1)
	default:
		for i := range m {
			cols := h.of(i, span{0, n})
			Scal(k, cols.len(), beta, c[i*ldc+cols.from:], 1)
		}
	}
}
