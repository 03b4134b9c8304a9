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

// update sets dst = alpha·src + beta·dst, rounded from float64. beta = 0 does not read dst.
func update[S, D blas.Float](alpha float64, src view[S], beta float64, dst view[D]) {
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

func updateRun[S, D blas.Float](alpha float64, src []S, inc int, beta float64, dst []D) {
	if same, ok := any(&src).(*[]D); ok && alpha == 1 && beta == 0 && inc == 1 {
		copy(dst, *same)
		return
	}
	if beta == 0 {
		for j := range dst {
			dst[j] = D(alpha * float64(src[j*inc]))
		}
		return
	}
	for j := range dst {
		dst[j] = D(alpha*float64(src[j*inc]) + beta*float64(dst[j]))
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
		blas.Scal(beta, v.data[:v.rows*v.cols])
	default:
		for i := range v.rows {
			blas.Scal(beta, v.data[i*v.rowStride:][:v.cols])
		}
	}
}
