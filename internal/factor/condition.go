package factor

import (
	"math"

	"github.com/ballast/ballast/internal/dense"
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/scratch"
	"github.com/ballast/ballast/internal/tuning"
)

// The condition number is κ = ‖A‖·‖A⁻¹‖, here in the 1-norm. These functions estimate ‖A⁻¹‖ from a few solves.

// Triangles is a square matrix as the product of one or two triangles in the same memory.
type Triangles[T scalar.Number] struct {
	n     int
	a     Block[T]
	forms [2]Form
	count int
}

// OfTriangle returns an n×n triangle by itself.
func OfTriangle[T scalar.Number](form Form, n int, a Block[T]) Triangles[T] {
	return Triangles[T]{n, a, [2]Form{form}, 1}
}

// OfLU returns L·U. The order of the rows changes neither norm.
func OfLU[T scalar.Number](n int, a Block[T]) Triangles[T] {
	return Triangles[T]{n, a, [2]Form{Lower | Unit, Upper}, 2}
}

// OfCholesky returns Uᴴ·U or L·Lᴴ.
func OfCholesky[T scalar.Number](upper bool, n int, a Block[T]) Triangles[T] {
	if upper {
		return Triangles[T]{n, a, [2]Form{Upper | Adjoint, Upper}, 2}
	}
	return Triangles[T]{n, a, [2]Form{Lower, Lower | Adjoint}, 2}
}

// Adjoint returns the conjugate transpose, whose 1-norm is t's ∞-norm.
func (t Triangles[T]) Adjoint() Triangles[T] {
	t.forms[0], t.forms[t.count-1] = t.forms[t.count-1]^Adjoint, t.forms[0]^Adjoint
	return t
}

// apply multiplies the vector x by the matrix or its inverse, or by the conjugate transpose of that.
func (t Triangles[T]) apply(k *kernel.Set[T], inverse, adjoint bool, x Block[T]) {
	if adjoint {
		t = t.Adjoint()
	}
	for i := range t.count {
		if inverse {
			SolveTriangle(k, t.forms[i], t.n, 1, t.a, x)
		} else {
			multiplyTriangle(k, t.forms[t.count-1-i], t.n, 1, 1, t.a, x)
		}
	}
}

// Condition estimates κ, given the matrix's norm, which must be positive and finite. It is infinite if a solve overflows.
func (t Triangles[T]) Condition(k *kernel.Set[T], norm float64) float64 {
	// With vectors of about √norm, neither they nor their solutions are near the ends of the type's range.
	_, exponent := math.Frexp(norm)
	size := math.Ldexp(1, exponent/2)
	inverse := estimateNorm(k, t.n, size, func(x Block[T], adjoint bool) { t.apply(k, true, adjoint, x) })
	return float64(inverse * (norm / size))
}

// WholeCondition is Condition when the norm was not kept. That is computed if the matrix is small, and otherwise estimated.
func (t Triangles[T]) WholeCondition(k *kernel.Set[T]) float64 {
	if t.n == 0 {
		return 1
	}
	product := func(x Block[T], adjoint bool) { t.apply(k, false, adjoint, x) }
	norm := 0.0
	if t.n > tuning.ExactNormOrder {
		norm = estimateNorm(k, t.n, 1, product)
	} else {
		x := Borrow[T](t.n, 1)
		for j := range t.n {
			norm = max(norm, normOfColumn(k, t.n, j, 1, x, product))
		}
		x.Release()
	}
	if !(norm > 0 && norm <= math.MaxFloat64) {
		return math.Inf(1)
	}
	return t.Condition(k, norm)
}

// Condition estimates κ(R), or for a wide matrix that of the triangle of Rᴴ, which has the same singular values.
func (t *Tree[T]) Condition(k *kernel.Set[T]) float64 {
	if t.Rows >= t.Cols {
		return OfTriangle(Upper, t.Cols, t.Root().A).WholeCondition(k)
	}
	second := t.factorRowsOfR(k, t.Rows)
	defer second.Release()
	return second.Condition(k)
}

// estimateNorm returns a lower bound on size·‖B‖₁, which is seldom a third too small, for the n×n B that apply multiplies by.
// It is infinite if a product is not finite.
//
// The norm is that of B's largest column. The method climbs towards it: Bᴴ·sign(B·x) is the gradient of ‖B·x‖₁, and its
// largest element names the next column to try (Hager, 1984; Higham, 1988).
func estimateNorm[T scalar.Number](k *kernel.Set[T], n int, size float64, apply func(x Block[T], adjoint bool)) float64 {
	const mostColumns = 4
	x, signs := Borrow[T](n, 1), scratch.Get[T](n)
	defer x.Release()
	defer scratch.Put(signs)
	for i := range x.Data {
		x.Data[i], signs[i] = scalar.Make[T](size/float64(n), 0), 0
	}
	apply(x, false)
	estimate := sumOfSizes(k, x.Data)
	if n == 1 {
		return estimate
	}
	for tried, column := 0, -1; tried < mostColumns && takeSigns(size, x.Data, signs); tried++ {
		apply(x, true)
		next := dense.Iamax(k, n, x.Data, 1)
		if column >= 0 && scalar.Abs1(x.Data[column]) >= scalar.Abs1(x.Data[next]) {
			break
		}
		column = next
		norm := normOfColumn(k, n, column, size, x, apply)
		if norm <= estimate {
			break
		}
		estimate = norm
	}
	// A last vector, of alternating signs and growing size, catches the known matrices that mislead the climb.
	for i := range x.Data {
		x.Data[i] = scalar.Make[T](float64(size*float64(1-i%2*2))*(1+float64(i)/float64(n-1))/float64(2*n), 0)
	}
	apply(x, false)
	return max(estimate, sumOfSizes(k, x.Data)/0.75)
}

func normOfColumn[T scalar.Number](k *kernel.Set[T], n, j int, size float64, x Block[T], apply func(Block[T], bool)) float64 {
	Zero(n, 1, x)
	x.Data[j] = scalar.Make[T](size, 0)
	apply(x, false)
	return sumOfSizes(k, x.Data)
}

// takeSigns scales each element of x to the given size, copies x to signs, and reports whether that changed signs.
func takeSigns[T scalar.Number](size float64, x, signs []T) (changed bool) {
	for i, v := range x {
		sign := scalar.Scale(scalar.Make[T](size, 0), scalar.Sign(v))
		changed = changed || sign != signs[i]
		x[i], signs[i] = sign, sign
	}
	return changed
}

// sumOfSizes returns Σ |x|, with +Inf in place of NaN.
func sumOfSizes[T scalar.Number](k *kernel.Set[T], x []T) (sum float64) {
	if scalar.Size[T]() == 8 && !scalar.IsComplex[T]() {
		sum = dense.Asum(k, len(x), x, 1)
	} else { // a complex element needs its modulus, and a float32 sum could overflow
		for _, v := range x {
			sum += scalar.Abs(v)
		}
	}
	if math.IsNaN(sum) {
		return math.Inf(1)
	}
	return sum
}
