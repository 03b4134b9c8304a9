package kernel

import (
	"unsafe"

	"github.com/ballast/ballast/internal/scalar"
)

// triangularRow is a strip of one row.
func triangularRow[T scalar.Number](solve bool) func(n, k int, a *T, _, aColStride int, b *T, bRowStride int, unit, conjA bool) {
	sign := T(1)
	if solve {
		sign = -1
	}
	return func(n, k int, a *T, _, aColStride int, b *T, bRowStride int, unit, conjA bool) {
		element := func(j int) T {
			if scalar.IsComplex[T]() && conjA {
				return scalar.Conj(*at(a, j*aColStride))
			}
			return *at(a, j*aColStride)
		}
		row := at(b, k*bRowStride)
		if !unit && !solve {
			scal(n, element(k), row)
		}
		var factors [8]T
		for l := 0; l < k; l += len(factors) {
			terms := min(len(factors), k-l)
			for j := range terms {
				factors[j] = element(l + j)
			}
			axpyRows(terms, n, sign, at(b, l*bRowStride), bRowStride, 0, first(factors[:], 0), row)
		}
		if !unit && solve {
			divide(unsafe.Slice(row, n), element(k))
		}
	}
}

func divide[T scalar.Number](x []T, by T) {
	for i := range x {
		x[i] = scalar.Div(x[i], by)
	}
}
