package conquer

import (
	"math"

	"gonum.org/v1/gonum/blas"

	"github.com/ballast/ballast/internal/dense"
	"github.com/ballast/ballast/internal/factor"
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/scratch"
	"github.com/ballast/ballast/internal/span"
	"github.com/ballast/ballast/internal/tuning"
)

// stage is one of the three jobs that solve the rows that did not deflate. Each needs all of the one before.
type stage int

const (
	findingRoots stage = iota
	findingWeights
	findingVectors
)

// update is those jobs. Vector j is z/(poles − root j), in the basis of the old rows. For singular values that is the right
// vector, and the left one has each element times its pole, but −1 for the zero pole.
type update[R scalar.Float] struct {
	equation
	stage  stage
	pieces int
	narrow *kernel.Set[R]

	// The old rows are grouped by their reach. Those before groups[0] reach only the first half, and those from groups[1]
	// only the second. basis has four lists in that order: poles, z, and the rows' two ends.
	groups      [2]int
	places      []int // of each pole among them
	basis       []float64
	first, last []float64 // the new ends, or nil
	split       int
	sides       [2]side[R] // right and left
}

// side is the left or right vectors, and copies of the parts of the old rows that are not zero.
type side[R scalar.Float] struct {
	cols                int
	rows, first, second factor.Block[R]
}

// solveKept replaces the kept rows by the solutions, as the first rows. Deflated rows that are in their way move, and
// deflated says where to.
func (m *merger[R]) solveKept(kept, deflated []int, needsEnds bool) {
	count := len(kept)
	if count == 0 {
		return
	}
	numbers, places := scratch.Get[float64](8*count), scratch.Get[int](count)
	list := func(i int) []float64 { return numbers[i*count:][:count] }
	u := update[R]{narrow: m.k, places: places, basis: numbers[4*count:], split: m.split}
	u.equation = equation{
		k: m.wide, isSquared: m.IsBidiagonal, closeEnough: float64(math.Sqrt(scalar.Epsilon[R]()) / 16),
		poles: list(0), weights: list(1), origins: list(2), shifts: list(3),
	}
	u.group(kept, m.reach)
	for j, row := range kept {
		u.poles[j], u.weights[j] = m.Diagonal[row], float64(m.z[row]*m.z[row])
		for i, from := range [...][]float64{m.Diagonal, m.z, m.first, m.last} {
			u.basis[i*count+places[j]] = from[row]
		}
	}
	u.save(0, m.Right, len(m.z)+m.part.extra, kept)
	u.save(1, m.Left, len(m.z), kept)
	m.makeRoom(kept, deflated)

	if needsEnds {
		u.first, u.last = m.first, m.last
	}
	u.run(findingRoots, tuning.RootsInPiece, tuning.NanosPerRootTerm)
	if needsEnds || m.hasVectors() {
		u.run(findingWeights, tuning.RootsInPiece, tuning.NanosPerRootTerm/4)
		nanos := tuning.NanosPerRootTerm / 2
		if m.hasVectors() {
			nanos += dense.ProductNanos[R](1, 1, len(m.z))
		}
		u.run(findingVectors, tuning.VectorsInPiece(count), nanos)
	}
	for j := range count {
		m.Diagonal[j] = u.value(j)
	}
	for _, s := range u.sides {
		s.first.Release()
		s.second.Release()
	}
	scratch.Put(numbers)
	scratch.Put(places)
}

func (u *update[R]) group(kept []int, reaches []reach) {
	var next [3]int
	for _, row := range kept {
		for later := reaches[row] + 1; later <= inSecond; later++ {
			next[later]++
		}
	}
	u.groups = [2]int{next[inBoth], next[inSecond]}
	for j, row := range kept {
		u.places[j] = next[reaches[row]]
		next[reaches[row]]++
	}
}

func (u *update[R]) save(which int, rows factor.Block[R], cols int, kept []int) {
	if rows.Data == nil {
		return
	}
	s := side[R]{cols, rows, factor.Borrow[R](u.groups[1], u.split), factor.Borrow[R](len(kept)-u.groups[0], cols-u.split)}
	for j, row := range kept {
		if place := u.places[j]; place < u.groups[1] {
			copy(s.first.Row(place, u.split), rows.Row(row, cols))
		}
		if place := u.places[j] - u.groups[0]; place >= 0 {
			copy(s.second.Row(place, cols-u.split), rows.Row(row, cols)[u.split:])
		}
	}
	u.sides[which] = s
}

// makeRoom moves each deflated row among the first len(kept) to the place of a kept row after those.
func (m *merger[R]) makeRoom(kept, deflated []int) {
	n, free := len(m.z), kept
	for i, from := range deflated {
		if from >= len(kept) {
			continue
		}
		for free[0] < len(kept) {
			free = free[1:]
		}
		to := free[0]
		deflated[i], free = to, free[1:]
		m.Diagonal[to], m.first[to], m.last[to] = m.Diagonal[from], m.first[from], m.last[from]
		if m.Right.Data != nil {
			copy(m.Right.Row(to, n+m.part.extra), m.Right.Row(from, n+m.part.extra))
		}
		if m.Left.Data != nil {
			copy(m.Left.Row(to, n), m.Left.Row(from, n))
		}
	}
}

// run does a stage in pieces of about so many roots. nanos is the time for each root and pole.
func (u *update[R]) run(s stage, roots int, nanos float64) {
	count := len(u.poles)
	u.stage, u.pieces = s, (count+roots-1)/roots
	pool.Run(u, u.pieces, dense.Plan(u.k, float64(float64(count)*float64(count+tuning.TermsPerRoot)*nanos)))
}

func (u *update[R]) Do(piece int) {
	count := len(u.poles)
	switch some := span.Split(count, 6, piece, u.pieces); u.stage {
	case findingRoots:
		space := scratch.Get[float64](2)
		for j := some.From; j < some.To; j++ {
			u.findRoot(j, (*[2]float64)(space))
		}
		scratch.Put(space)
	case findingWeights:
		for j := some.From; j < some.To; j++ {
			z := &u.basis[count+u.places[j]]
			*z = math.Copysign(math.Sqrt(u.exactWeight(j)), *z)
		}
	case findingVectors:
		u.findVectors(some)
	}
}

func (u *update[R]) findVectors(some span.Span) {
	count := len(u.poles)
	poles, z, v := u.basis[:count], u.basis[count:], scratch.Get[float64](count)
	var mixtures [2]factor.Block[R]
	for i := range u.sides {
		if u.sides[i].cols > 0 {
			mixtures[i] = factor.Borrow[R](some.Len(), count)
		}
	}
	for j := some.From; j < some.To; j++ {
		scale := 1 / math.Sqrt(kernel.SecularVector(u.k, poles, z, u.origin(u.origins[j]), u.shifts[j], v))
		if u.first != nil {
			u.first[j], u.last[j] = float64(scale*u.k.Dot(v, u.basis[2*count:])), float64(scale*u.k.Dot(v, u.basis[3*count:]))
		}
		if mixtures[0].Data != nil {
			setScaled(mixtures[0].Row(j-some.From, count), scale, v)
		}
		if mixtures[1].Data != nil {
			u.k.Multiply(poles, v)
			v[u.places[0]] = -1
			setScaled(mixtures[1].Row(j-some.From, count), 1/math.Sqrt(u.k.SumSquares(v)), v)
		}
	}
	for i, mixture := range mixtures {
		if s := &u.sides[i]; s.cols > 0 {
			const plain = blas.NoTrans
			factor.Multiply(u.narrow, plain, plain, some.Len(), u.split, u.groups[1], 1, mixture, s.first, 0, s.rows.From(some.From, 0))
			factor.Multiply(u.narrow, plain, plain, some.Len(), s.cols-u.split, count-u.groups[0], 1, mixture.From(0, u.groups[0]), s.second, 0, s.rows.From(some.From, u.split))
			mixture.Release()
		}
	}
	scratch.Put(v)
}

func setScaled[R scalar.Float](dst []R, scale float64, v []float64) {
	for i, x := range v[:len(dst)] {
		dst[i] = R(scale * x)
	}
}
