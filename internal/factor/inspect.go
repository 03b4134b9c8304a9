package factor

import (
	"math"

	"github.com/ballast/ballast/internal/dense"
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/span"
	"github.com/ballast/ballast/internal/tuning"
)

// IsFinite reports whether an m×n matrix has neither NaN nor an infinity.
func IsFinite[T scalar.Number](k *kernel.Set[T], m, n int, a Block[T]) bool {
	if m == 0 || n == 0 {
		return true
	}
	inc := 1
	switch {
	case a.Stride == n && m*n <= tuning.FewElements:
		var sum T
		for _, x := range a.Data[:m*n] {
			sum += x - x
		}
		return sum == 0
	case a.Stride == n:
		m, n = 1, m*n
	case n == 1:
		m, n, inc = 1, m, a.Stride
	}
	for i := range m {
		// The sum is the quick test. It may also overflow.
		row := a.Data[i*a.Stride:]
		for j, sum := 0, dense.Asum(k, n, row, inc); !(sum <= math.MaxFloat64) && j < n; j++ {
			if !scalar.IsFinite(row[j*inc]) {
				return false
			}
		}
	}
	return true
}

// IsTriangleFinite is IsFinite for an n×n triangle, which is Upper or Lower and perhaps Unit.
func IsTriangleFinite[T scalar.Number](k *kernel.Set[T], form Form, n int, a Block[T]) bool {
	for i := range n {
		if cols := form.columnsOf(i, n); !IsFinite(k, 1, cols.Len(), a.From(i, cols.From)) {
			return false
		}
	}
	return true
}

// columnsOf returns the columns that are stored in row i of a triangle with n columns.
func (f Form) columnsOf(i, n int) span.Span {
	skipped := 0
	if f.has(Unit) {
		skipped = 1
	}
	if f.has(Upper) {
		return span.Of(min(i+skipped, n), n)
	}
	return span.Of(0, min(i+1-skipped, n))
}

// IsDiagonalSound reports whether the first n elements of a diagonal are finite and not zero.
func IsDiagonalSound[T scalar.Number](n int, a Block[T]) bool {
	for j := range n {
		if x := a.At(j, j); x == 0 || !scalar.IsFinite(x) {
			return false
		}
	}
	return true
}

// A pivot of a singular matrix is seldom exactly zero. What is left is the rounding error of the terms that cancelled.
// The functions below look for a pivot that is no larger than that, or return −1. Scaling a column, or for LU and
// Cholesky a row, scales a pivot and its terms alike, so a matrix is not taken for singular because of its units.

// noise returns the likely error of a sum of so many terms, relative to the largest.
func noise[T scalar.Number](terms int) float64 {
	return float64(scalar.Epsilon[T]() * (2 + math.Sqrt(float64(terms))))
}

// LostPivotOfLU also reports whether U's diagonal is finite. If so, all of a square A was, since a NaN or an infinity
// spreads down its column and along its row.
func LostPivotOfLU[T scalar.Number](n int, lu Block[T]) (index int, isFinite bool) {
	var sum T
	largest := 0.0
	for j := range n {
		pivot := lu.At(j, j)
		if sum += pivot - pivot; scalar.Abs1(pivot) > largest {
			largest = scalar.Abs1(pivot)
		}
	}
	// To look at a pivot's terms takes a walk down its column. So only a pivot that is far below the largest gets that, or far
	// below the ends of its own column.
	far := math.Sqrt(scalar.Epsilon[T]())
	for j := range n {
		size, term := scalar.Abs1(lu.At(j, j)), 0.0
		if size > float64(far*(largest+scalar.Abs1(lu.At(0, j))+scalar.Abs1(lu.At(max(j-1, 0), j)))) {
			continue
		}
		for i := range j {
			term = max(term, float64(scalar.Abs1(lu.At(j, i))*scalar.Abs1(lu.At(i, j))))
		}
		if size <= float64(term*noise[T](j)) {
			return j, sum == 0
		}
	}
	return -1, sum == 0
}

// LostPivotOfCholesky compares the squares of U's diagonal with A's own, which is the largest of their terms.
func LostPivotOfCholesky[T scalar.Number](n int, a, u Block[T]) int {
	level := noise[T](n)
	for j := range n {
		root, _ := scalar.Parts(u.At(j, j))
		if original, _ := scalar.Parts(a.At(j, j)); float64(root*root) <= float64(original*level) {
			return j
		}
	}
	return -1
}

// LostPivot compares each element of R's diagonal with the norm of its column, for a matrix that is not wide.
func (t *Tree[T]) LostPivot(k *kernel.Set[T]) int {
	r, n, largest, level := t.Root().A, t.Cols, scalar.LeastNormal[T](), float64(4*noise[T](min(t.Rows, 2*tuning.LeafRows(1))))
	for i := range n {
		row := r.Row(i, n)[i:]
		largest = max(largest, scalar.Abs1(row[dense.Iamax(k, len(row), row, 1)]))
	}
	suspect := float64(float64(largest*level) * float64(n))
	for j := range n {
		if size := scalar.Abs1(r.At(j, j)); size <= suspect && size <= float64(level*lengthOfColumn(k, j, r)) {
			return j
		}
	}
	return -1
}

// lengthOfColumn returns the norm of column j of an upper triangle, but no less than the least normal number. Below that,
// rounding errors no longer shrink with the numbers.
func lengthOfColumn[T scalar.Number](k *kernel.Set[T], j int, r Block[T]) float64 {
	return max(dense.Nrm2(k, j+1, r.From(0, j).Data, r.Stride), scalar.LeastNormal[T]())
}

// LogProduct returns log |p| and p/|p|, for the product p of the first n elements of a diagonal. For 0 those are −Inf and 0.
func LogProduct[T scalar.Number](n int, a Block[T]) (logarithm float64, sign complex128) {
	// The product is kept as mantissa·2^exponent, so that it neither overflows nor underflows.
	mantissa, exponent := 1.0, 0
	sign = 1
	for j := range n {
		x := scalar.Wide(a.At(j, j))
		if x == 0 {
			return math.Inf(-1), 0
		}
		_, e := math.Frexp(max(math.Abs(real(x)), math.Abs(imag(x))))
		x = complex(math.Ldexp(real(x), -e), math.Ldexp(imag(x), -e))
		fraction, carry := math.Frexp(float64(mantissa * scalar.Abs(x)))
		mantissa, exponent, sign = fraction, exponent+e+carry, scalar.Sign(scalar.Mul(sign, x))
	}
	return scalar.LogScaled(mantissa, exponent), sign
}
