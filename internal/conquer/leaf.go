package conquer

import (
	"math"

	"github.com/ballast/ballast/internal/factor"
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/scratch"
	"github.com/ballast/ballast/internal/span"
)

// A small part is solved by QR iteration: sweeps of rotations, each of which brings the last element beside the diagonal
// much nearer to zero.

const (
	mostSweeps = 40 // for each row, on average. About two are usual.
	// negligible is far below the rounding error of the largest element. To ignore less keeps all squares within range.
	negligible = 0x1p-130
)

// rotated is a small matrix of vectors, and the rotations of the current sweep. It may have no columns.
type rotated struct {
	k         *kernel.Set[float64]
	cols      int
	rows      factor.Block[float64]
	rotations []float64
}

// start sets r to the identity of order n. For an unwanted side that is no columns of it, or just its first and its last.
func (r *rotated) start(k *kernel.Set[float64], n int, isWanted, needsEnds bool) {
	if r.k = k; isWanted {
		r.cols = n
	} else if needsEnds {
		r.cols = 2
	}
	stride := kernel.SlabLength[float64](r.cols)
	space := scratch.Get[float64](n*stride + 2*n)
	r.rows, r.rotations = factor.BlockOf(space, stride), space[n*stride:]
	if isWanted {
		clear(space)
		factor.Identity(n, n, r.rows)
	} else if needsEnds {
		clear(space)
		r.rows.Set(0, 0, 1)
		r.rows.Set(n-1, 1, 1)
	}
}

func (r *rotated) record(i int, c, s float64) { r.rotations[2*i], r.rotations[2*i+1] = c, s }

// apply applies the first count rotations, from a row down, or up if step is −1.
func (r *rotated) apply(count, row, step int) {
	if r.cols > 0 {
		r.k.RotateRows(r.rotations[:2*count], row, step, r.cols, r.rows.Data, r.rows.Stride)
	}
}

// rotation returns c and s with c·x + s·y = length, and c·y − s·x = 0.
func rotation(x, y float64) (c, s, length float64) {
	square := float64(x*x) + float64(y*y)
	if square < 0x1p-960 {
		return tinyRotation(x, y)
	}
	length = math.Sqrt(square)
	return x / length, y / length, length
}

func tinyRotation(x, y float64) (c, s, length float64) {
	if y == 0 {
		return 1, 0, x
	}
	x, y = float64(x*0x1p600), float64(y*0x1p600)
	length = scalar.Hypot(x, y)
	return x / length, y / length, float64(length * 0x1p-600)
}

func (s *solver[R]) solveLeaf(p part) bool {
	n, d := p.rows(), s.Diagonal[p.from:p.to]
	e := s.Beside[p.from : p.to-1+p.extra]
	var left, right rotated
	right.start(s.wide, n+p.extra, s.Right.Data != nil, !s.isWhole(p))
	defer right.rows.Release()
	it := iteration{epsilon: float64(scalar.Epsilon[R]() / 4), d: d, e: e, left: &left, right: &right}
	if s.IsBidiagonal {
		left.start(s.wide, n, s.Left.Data != nil, false)
		defer left.rows.Release()
	}
	if s.IsBidiagonal && !it.diagonalizeBidiagonal() || !s.IsBidiagonal && !it.diagonalizeTridiagonal() {
		return false
	}
	for i := 0; i < n+p.extra && right.cols > 0; i++ {
		s.first[p.from+i], s.last[p.from+i] = right.rows.At(i, 0), right.rows.At(i, right.cols-1)
	}
	store(left, n, p.from, s.Left)
	store(right, n+p.extra, p.from, s.Right)
	for i := p.from; i < p.to; i++ {
		s.order[i] = i
	}
	sortRows(s.order[p.from:p.to], s.Diagonal)
	return true
}

// store copies n vectors to the diagonal block of dst that starts at the given row.
func store[R scalar.Float](r rotated, n, first int, dst factor.Block[R]) {
	for i := 0; dst.Data != nil && i < n; i++ {
		row := dst.From(first, first).Row(i, n)
		for j, x := range r.rows.Row(i, n) {
			row[j] = R(x)
		}
	}
}

type iteration struct {
	epsilon     float64
	d, e        []float64
	left, right *rotated
}

// eachBlock calls sweep on the last block [first, last] that is not diagonal, until there is none. It reports whether that
// took a sensible number of sweeps.
//
// A sweep goes from the block's larger end to its smaller, where the values appear. The other way, a small shift would be lost
// in rounding. The end is chosen once for each block.
func (it *iteration) eachBlock(sweep func(from, to, step int)) bool {
	d, e, sweeps, stalled := it.d, it.e, 0, 0
	previous, isUpward := span.Span{From: -1, To: -1}, false
	for last := len(d) - 1; last > 0; {
		// Among equal values, a sweep's own rounding errors can keep an element at a few ε. So a block that stalls gets some slack.
		first, tolerance := last, float64(it.epsilon*float64(min(max(stalled-2, 1), 32)))
		for ; first > 0; first-- {
			if math.Abs(e[first-1]) <= float64(tolerance*(math.Abs(d[first-1])+math.Abs(d[first])))+negligible {
				e[first-1] = 0
				break
			}
		}
		if first == last {
			last, stalled = last-1, 0
			continue
		}
		if sweeps++; sweeps > mostSweeps*len(d) {
			return false
		}
		if first > previous.To || last <= previous.From {
			isUpward = math.Abs(d[last]) > math.Abs(d[first])
		}
		if stalled++; previous != span.Of(first, last) {
			stalled = 0
		}
		if previous = span.Of(first, last); isUpward {
			sweep(last, first, -1)
		} else {
			sweep(first, last, 1)
		}
	}
	return true
}
