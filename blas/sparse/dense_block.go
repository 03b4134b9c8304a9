package sparse

import (
	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/strided"
)

// denseBlock is a dense matrix or its transpose, with its dimensions.
type denseBlock[T blas.Float] struct {
	strided.View[T]
	rows, cols int
}

func blockOf[T blas.Float](m blas.Matrix[T], transposed bool) denseBlock[T] {
	b := denseBlock[T]{strided.Plain(m.Data, m.Stride), m.Rows, m.Cols}
	if transposed {
		return b.flip()
	}
	return b
}

func compactBlock[T blas.Float](data []T, rows, cols int) denseBlock[T] {
	return denseBlock[T]{strided.Plain(data, cols), rows, cols}
}

func (b denseBlock[T]) flip() denseBlock[T] { return denseBlock[T]{b.Flip(false), b.cols, b.rows} }

// rowRange and colRange take a range that is not empty.
func (b *denseBlock[T]) rowRange(from, to int) denseBlock[T] {
	return denseBlock[T]{b.From(from, 0), to - from, b.cols}
}
func (b *denseBlock[T]) colRange(from, to int) denseBlock[T] {
	return denseBlock[T]{b.From(0, from), b.rows, to - from}
}

func (b *denseBlock[T]) rowStep() int {
	if b.Transposed {
		return 1
	}
	return b.Stride
}

// byRows reports whether each row is contiguous.
func (b *denseBlock[T]) byRows() bool { return !b.Transposed || b.Stride == 1 || b.cols == 1 }

func (b *denseBlock[T]) isCompact() bool { return b.byRows() && (b.rowStep() == b.cols || b.rows == 1) }

// update sets dst = alpha·src + beta·dst. beta = 0 does not read dst.
func update[T blas.Float](alpha T, src denseBlock[T], beta T, dst denseBlock[T]) {
	if src.isCompact() && dst.isCompact() {
		updateRun(alpha, src.Data, 1, beta, dst.Data[:dst.rows*dst.cols])
		return
	}
	if !dst.byRows() || dst.cols == 1 && dst.rowStep() == 1 {
		src, dst = src.flip(), dst.flip()
	}
	rowStep, colStep := src.Steps()
	for i := range dst.rows {
		updateRun(alpha, src.Data[i*rowStep:], colStep, beta, dst.Data[i*dst.rowStep():][:dst.cols])
	}
}

func updateRun[T blas.Float](alpha T, src []T, inc int, beta T, dst []T) {
	switch {
	case beta != 0:
		for j := range dst {
			dst[j] = T(alpha*src[j*inc]) + T(beta*dst[j])
		}
	case alpha == 1 && inc == 1:
		copy(dst, src)
	default:
		for j := range dst {
			dst[j] = T(alpha * src[j*inc])
		}
	}
}

// scale sets b = beta·b. Zero does not read b.
func (b denseBlock[T]) scale(beta T) {
	if !b.byRows() {
		b = b.flip()
	}
	switch {
	case b.rows == 0 || b.cols == 0:
	case b.isCompact():
		scal(beta, b.Data[:b.rows*b.cols])
	default:
		for i := range b.rows {
			scal(beta, b.Data[i*b.rowStep():][:b.cols])
		}
	}
}
