package spectral

import (
	"math"
	"slices"

	"github.com/ballast/ballast/internal/conquer"
	"github.com/ballast/ballast/internal/factor"
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/scalar"
)

// narrow is a tridiagonal or bidiagonal matrix times 2^exponent, and places for its vectors as rows.
type narrow[T scalar.Number] struct {
	d, e         []float64
	exponent     int
	isBidiagonal bool
	left, right  factor.Block[T] // either may be without Data
}

// solve sets values in rising order, or falling for a bidiagonal matrix, and lists the matching rows in order.
func (b *narrow[T]) solve(f *kernel.Family, values []float64, order []int) Outcome {
	wide := kernel.Of[float64](f)
	_, exponent := math.Frexp(max(wide.MaxAbs(b.d), wide.MaxAbs(b.e)))
	if -4 < exponent && exponent < 16 {
		exponent = 0
	} else {
		scaleBy(wide, -exponent, b.d)
		scaleBy(wide, -exponent, b.e)
	}
	if scalar.IsSingle[T]() && !conquerIn[T, float32](f, b, order) || !scalar.IsSingle[T]() && !conquerIn[T, float64](f, b, order) {
		return NotConverged
	}
	if b.isBidiagonal {
		slices.Reverse(order)
	}
	for i, row := range order {
		values[i] = b.d[row]
	}
	if exponent += b.exponent; exponent != 0 {
		scaleBy(wide, exponent, values)
	}
	if math.IsInf(values[0], 0) || math.IsInf(values[len(values)-1], 0) {
		return Overflowed
	}
	return Solved
}

// conquerIn solves with vectors of T's real type R.
func conquerIn[T scalar.Number, R scalar.Float](f *kernel.Family, b *narrow[T], order []int) (converged bool) {
	n := len(b.d)
	p := conquer.Problem[R]{Diagonal: b.d, Beside: b.e, IsBidiagonal: b.isBidiagonal, Left: realPlace[T, R](b.left), Right: realPlace[T, R](b.right)}
	converged = p.Solve(f, order)
	widen(n, p.Left, b.left)
	widen(n, p.Right, b.right)
	return converged
}

// realPlace returns the memory of dst, as real numbers. In a complex dst they fill the first half of each row.
func realPlace[T scalar.Number, R scalar.Float](dst factor.Block[T]) factor.Block[R] {
	return factor.BlockOf(memory.As[R](memory.BytesOf(dst.Data)), dst.Stride*scalar.Size[T]()/scalar.Size[R]())
}

// widen makes those numbers complex, from the end of each row, so that none is written over before it is read.
func widen[T scalar.Number, R scalar.Float](n int, src factor.Block[R], dst factor.Block[T]) {
	for i := 0; scalar.IsComplex[T]() && dst.Data != nil && i < n; i++ {
		from, to := src.Row(i, n), dst.Row(i, n)
		for j := n - 1; j >= 0; j-- {
			to[j] = scalar.Make[T](float64(from[j]), 0)
		}
	}
}
