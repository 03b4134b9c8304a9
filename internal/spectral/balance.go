package spectral

import (
	"math"
	"slices"

	"github.com/ballast/ballast/internal/dense"
	"github.com/ballast/ballast/internal/factor"
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/scratch"
	"github.com/ballast/ballast/internal/span"
)

// balance is a similarity that makes eigenvalues more accurate: B = D⁻¹·Pᵀ·A·P·D. P moves the eigenvalues that can be read off to
// the ends of the diagonal. D has powers of two, and makes each row about as long as its column (Parlett and Reinsch, 1969).
type balance struct {
	origin []int     // row i of B comes from row origin[i] of A
	scales []float64 // D
}

// balanceOf overwrites a padded n×n A with B. D is the identity unless mayScale is set. The result must be released.
func balanceOf[T scalar.Number](k *kernel.Set[T], n int, a factor.Block[T], mayScale bool) balance {
	b := balance{scratch.Get[int](n), scratch.Get[float64](n)}
	for i := range n {
		b.origin[i], b.scales[i] = i, 1
	}
	if rest := isolate(k, n, a, b.origin); mayScale {
		evenOut(k, n, a, rest, b.scales)
	}
	return b
}

// isWide reports whether D could magnify the rounding errors in a vector by more than a little.
func (b balance) isWide() bool { return slices.Max(b.scales) > 4*slices.Min(b.scales) }

func (b balance) release() {
	scratch.Put(b.origin)
	scratch.Put(b.scales)
}

// isolate returns the rows that are left. One with nothing beside its diagonal goes after them, and such a column before them.
func isolate[T scalar.Number](k *kernel.Set[T], n int, a factor.Block[T], origin []int) (rest span.Span) {
	rest = span.Of(0, n)
	isAlone := func(i int, line []T, step int) bool {
		for j := rest.From; j < rest.To; j++ {
			if j != i && line[j*step] != 0 {
				return false
			}
		}
		return true
	}
	exchange := func(i, j int) {
		if i != j {
			dense.Swap(k, n, a.Row(i, n), 1, a.Row(j, n), 1)
			dense.Swap(k, n, a.Data[i:], a.Stride, a.Data[j:], a.Stride)
			origin[i], origin[j] = origin[j], origin[i]
		}
	}
	for before := n + 1; rest.Len() < before; {
		before = rest.Len()
		for i := rest.To - 1; i >= rest.From; i-- {
			if isAlone(i, a.Row(i, n), 1) {
				exchange(i, rest.To-1)
				rest.To--
			}
		}
		for j := rest.From; j < rest.To; j++ {
			if isAlone(j, a.Data[j:], a.Stride) {
				exchange(j, rest.From)
				rest.From++
			}
		}
	}
	return rest
}

// evenOut scales rows and columns until none gains a twentieth. The norms include the diagonal, since to balance a matrix that is
// nearly triangular would spoil its vectors (James, Langou and Lowery, 2014).
func evenOut[T scalar.Number](k *kernel.Set[T], n int, a factor.Block[T], rest span.Span, scales []float64) {
	const mostRounds = 100
	limit := scalar.RootOfLargest[T]()
	for round, changed := 0, true; changed && round < mostRounds; round++ {
		changed = false
		for i := rest.From; i < rest.To; i++ {
			row := dense.Nrm2(k, rest.Len(), a.From(i, rest.From).Data, 1)
			column := dense.Nrm2(k, rest.Len(), a.From(rest.From, i).Data, a.Stride)
			if row < 2*column && column <= 2*row || min(row, column) == 0 || math.IsInf(row+column, 0) {
				continue
			}
			by := nearestPowerOfTwo(math.Sqrt(row) / math.Sqrt(column))
			by = min(max(by, 1/limit, 1/limit/scales[i]), limit, limit/scales[i])
			if float64(column*by)+row/by >= float64(0.95*(column+row)) || wouldOverflow(k, n, a, i, by) {
				continue
			}
			diagonal := a.At(i, i)
			dense.Scal(k, n, scalar.Make[T](1/by, 0), a.Row(i, n), 1)
			dense.Scal(k, n, scalar.Make[T](by, 0), a.Data[i:], a.Stride)
			a.Set(i, i, diagonal)
			scales[i], changed = float64(scales[i]*by), true
		}
	}
}

func nearestPowerOfTwo(x float64) float64 {
	_, exponent := math.Frexp(min(x, 0x1p1000) * math.Sqrt2)
	return math.Ldexp(1, exponent-1)
}

// wouldOverflow looks at the whole of row or column i, whichever would grow.
func wouldOverflow[T scalar.Number](k *kernel.Set[T], n int, a factor.Block[T], i int, by float64) bool {
	line, step := a.Data[i:], a.Stride
	if by < 1 {
		line, step, by = a.Row(i, n), 1, 1/by
	}
	return !scalar.IsFinite(scalar.Scale(scalar.Make[T](by, 0), line[step*dense.Iamax(k, n, line, step)]))
}
