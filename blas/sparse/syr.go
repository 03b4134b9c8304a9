package sparse

import "github.com/ballast/ballast/blas"

// Syr sets the triangle ul of a symmetric A += alpha·x·xᵀ.
func Syr[T blas.Float](ul blas.Uplo, alpha T, x Vector[T], a blas.Matrix[T]) {
	upper := isUpper(ul)
	checkDense(a)
	require(a.Rows == a.Cols, badShape)
	x.check(a.Rows)
	requireApart(denseRegion(a), vectorRegion(x.Values))
	rankOne(upper, alpha, x, a.Row)
}

// Spr is [Syr] for an n×n A whose triangle is packed by rows into the n(n+1)/2 elements of ap.
// An upper triangle that is packed by columns, as in Fortran, is Lower here.
func Spr[T blas.Float](ul blas.Uplo, n int, alpha T, x Vector[T], ap []T) {
	upper := isUpper(ul)
	require(0 <= n && n <= len(ap) && float64(n)*float64(n+1) == 2*float64(len(ap)), badShape)
	x.check(n)
	requireApart(vectorRegion(ap), vectorRegion(x.Values))
	rankOne(upper, alpha, x, func(i int) []T {
		before := i * (i + 1) / 2
		if upper {
			return ap[i*n-before:]
		}
		return ap[before:]
	})
}

// rankOne takes a function whose row(i)[j] is element (i, j) of the triangle.
func rankOne[T blas.Float](upper bool, alpha T, x Vector[T], row func(i int) []T) {
	if alpha == 0 {
		return
	}
	for e, i := range x.Indices {
		part := x.slice(0, e+1)
		if upper {
			part = x.slice(e, len(x.Indices))
		}
		part.addTo(T(alpha*x.Values[e]), row(int(i)))
	}
}
