package sparse

import "github.com/ballast/ballast/blas"

// view is a dense matrix or its transpose: element (i, j) is data[i*rowStride+j*colStride].
type view[T blas.Float] struct {
	data                 []T
	rows, cols           int
	rowStride, colStride int
}

func viewOf[T blas.Float](m blas.Matrix[T], transposed bool) view[T] {
	v := view[T]{m.Data, m.Rows, m.Cols, m.Stride, 1}
	if transposed {
		return v.flip()
	}
	return v
}

func compactView[T blas.Float](data []T, rows, cols int) view[T] {
	return view[T]{data, rows, cols, cols, 1}
}

func (v view[T]) flip() view[T] { return view[T]{v.data, v.cols, v.rows, v.colStride, v.rowStride} }

// rowRange and colRange take a range that is not empty.
func (v view[T]) rowRange(from, to int) view[T] {
	v.data, v.rows = v.data[from*v.rowStride:], to-from
	return v
}

func (v view[T]) colRange(from, to int) view[T] { return v.flip().rowRange(from, to).flip() }

// byRows reports whether each row is contiguous.
func (v view[T]) byRows() bool { return v.colStride == 1 || v.cols == 1 }

func (v view[T]) isCompact() bool { return v.byRows() && (v.rowStride == v.cols || v.rows == 1) }

// update sets dst = alpha·src + beta·dst. beta = 0 does not read dst.
func update[T blas.Float](alpha T, src view[T], beta T, dst view[T]) {
	if src.isCompact() && dst.isCompact() {
		updateRun(alpha, src.data, 1, beta, dst.data[:dst.rows*dst.cols])
		return
	}
	if !dst.byRows() || dst.cols == 1 && dst.rowStride == 1 {
		src, dst = src.flip(), dst.flip()
	}
	for i := range dst.rows {
		updateRun(alpha, src.data[i*src.rowStride:], src.colStride, beta, dst.data[i*dst.rowStride:][:dst.cols])
	}
}

func updateRun[T blas.Float](alpha T, src []T, inc int, beta T, dst []T) {
	switch {
	case beta != 0:
		for j := range dst {
			dst[j] = alpha*src[j*inc] + beta*dst[j]
		}
	case alpha == 1 && inc == 1:
		copy(dst, src)
	default:
		for j := range dst {
			dst[j] = alpha * src[j*inc]
		}
	}
}

// scale sets v = beta·v. Zero does not read v.
func (v view[T]) scale(beta T) {
	if !v.byRows() {
		v = v.flip()
	}
	switch {
	case v.rows == 0 || v.cols == 0:
	case v.isCompact():
		scal(beta, v.data[:v.rows*v.cols])
	default:
		for i := range v.rows {
			scal(beta, v.data[i*v.rowStride:][:v.cols])
		}
	}
}
