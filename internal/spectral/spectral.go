// Package spectral finds eigenvalues and singular values, with their vectors, once for the four types.
//
// Each problem has three steps. Reflectors reduce the matrix to a narrow form: tridiagonal, bidiagonal or Hessenberg. An
// iteration solves that. The reflectors then carry its vectors back. Until the end, a vector is kept as a conjugated row.
// Every cut depends only on the shape, so no result depends on the thread count.
package spectral

import (
	"math"

	"github.com/ballast/ballast/internal/dense"
	"github.com/ballast/ballast/internal/factor"
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/scratch"
)

// Outcome says how a routine ended.
type Outcome int

// The outcomes. After NotFinite, no result has been written.
const (
	Solved    Outcome = iota
	NotFinite         // the input has a NaN or an infinity
	Overflowed
	NotConverged
)

// borrowPadded returns zeros for an m×n matrix that a reduction will work on. The kernels need whole lines and pairs of rows,
// and one more row and column than there are.
func borrowPadded[T scalar.Number](m, n int) factor.Block[T] {
	rows, stride := (m+2)&^1, factor.StrideFor[T](1, max(n, 1)+1)
	a := factor.BlockOf(scratch.Get[T](rows*stride), stride)
	factor.Zero(rows, stride, a)
	return a
}

func isFinite[T scalar.Number](k *kernel.Set[T], padded factor.Block[T]) bool {
	return factor.IsFinite(k, len(padded.Data)/padded.Stride, padded.Stride, padded)
}

// moderate divides a finite padded matrix by 2^exponent if its largest element is far from 1, so that products of two
// elements stay in range. It also returns the size of that element afterwards.
func moderate[T scalar.Number](k *kernel.Set[T], padded factor.Block[T]) (exponent int, largest float64) {
	all, reach := padded.Data, 200
	if scalar.IsSingle[T]() {
		reach = 20
	}
	re, im := scalar.Parts(all[dense.Iamax(k, len(all), all, 1)])
	largest = max(math.Abs(re), math.Abs(im))
	if _, exponent = math.Frexp(largest); -reach < exponent && exponent < reach {
		return 0, largest
	}
	scaleBy(k, -exponent, all)
	return exponent, math.Ldexp(largest, -exponent)
}

// scaleBy multiplies x by 2^exponent, in two steps, since that factor itself may be out of range.
func scaleBy[T scalar.Number](k *kernel.Set[T], exponent int, x []T) {
	for _, part := range [...]int{exponent / 2, exponent - exponent/2} {
		dense.Scal(k, len(x), scalar.Make[T](math.Ldexp(1, part), 0), x, 1)
	}
}

// Closeness is how near to the largest an element of a vector must be to set its sign. It is not 1, because elements that
// are equal by symmetry differ in their last bits.
const Closeness = 0.99

// fixPhase gives x, whose length is 1, its sign. It returns the factor that did so.
func fixPhase[T scalar.Number](k *kernel.Set[T], x []T) T { return fixPhaseWithin(k, Closeness, x) }

// fixPhaseWithin makes real and positive the first element that is at least closeness times the largest.
func fixPhaseWithin[T scalar.Number](k *kernel.Set[T], closeness float64, x []T) T {
	var largest float64
	if scalar.IsComplex[T]() {
		for _, v := range x {
			if square := squareOf(v); square > largest {
				largest = square
			}
		}
	} else {
		largest = squareOf(x[dense.Iamax(k, len(x), x, 1)])
	}
	index := 0
	for least := float64(closeness * closeness * largest); squareOf(x[index]) < least; {
		index++
	}
	phase := scalar.Conj(scalar.Sign(x[index]))
	dense.Scal(k, len(x), phase, x, 1)
	x[index] = scalar.Real(x[index])
	return phase
}

func squareOf[T scalar.Number](x T) float64 {
	re, im := scalar.Parts(x)
	return float64(re*re) + float64(im*im)
}
