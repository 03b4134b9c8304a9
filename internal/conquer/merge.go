package conquer

import (
	"math"

	"github.com/ballast/ballast/internal/dense"
	"github.com/ballast/ballast/internal/factor"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/scratch"
)

// reach says which halves' columns a row of vectors may have nonzeros in. The order is that in which the rows are multiplied.
type reach = byte

const (
	inFirst reach = iota
	inBoth
	inSecond
)

// merger joins two solved halves. In their vectors' basis the matrix is D + z·zᵀ. For singular values that is MᵀM, where M is
// D with z as the row of a first, zero value. Its rows are counted from the part's first.
type merger[R scalar.Float] struct {
	solver[R]
	part  part
	split int // the first half's columns
	z     []float64
	reach []reach
}

func (s *solver[R]) merge(whole, first, second part) {
	n := whole.rows()
	numbers, lists, reaches := scratch.Get[float64](n), scratch.Get[int](3*n), scratch.Get[reach](n)
	m := merger[R]{solver: s.within(whole), part: whole, split: second.from - whole.from, z: numbers, reach: reaches}
	sorted, deflated, places := lists[:n], lists[n:2*n], lists[2*n:]
	for i := range n {
		m.order[i] -= whole.from
	}
	if s.IsBidiagonal {
		m.joinByRow(s.Diagonal[first.to], s.Beside[first.to])
		sorted[0] = m.split - 1
	} else {
		m.joinByElement(s.Beside[first.to-1])
	}
	mergeRows(sorted[n-first.rows()-second.rows():], m.order[:first.rows()], m.order[m.split:n], m.Diagonal)
	kept, deflated := m.deflate(sorted, deflated[:0])
	m.solveKept(kept, deflated, !s.isWhole(whole))

	// The roots are now the first rows, in order.
	for j := range kept {
		places[j] = j
	}
	sortRows(deflated, m.Diagonal)
	mergeRows(m.order[:n], places[:len(kept)], deflated, m.Diagonal)
	for i := range n {
		m.order[i] += whole.from
	}
	scratch.Put(numbers)
	scratch.Put(lists)
	scratch.Put(reaches)
}

// within returns the solver with p's first row as row 0.
func (s solver[R]) within(p part) solver[R] {
	i := p.from
	s.Diagonal, s.first, s.last, s.order = s.Diagonal[i:p.to], s.first[i:], s.last[i:], s.order[i:]
	for _, side := range [...]*factor.Block[R]{&s.Left, &s.Right} {
		if side.Data != nil {
			*side = side.From(i, i)
		}
	}
	return s
}

// takeEnds sets z to the ends that meet, times their factors. Those are no longer ends of the rows, which are now longer.
func (m *merger[R]) takeEnds(ofFirst, ofSecond float64) {
	for i := range m.z {
		if i < m.split {
			m.z[i], m.last[i], m.reach[i] = float64(ofFirst*m.last[i]), 0, inFirst
		} else {
			m.z[i], m.first[i], m.reach[i] = float64(ofSecond*m.first[i]), 0, inSecond
		}
	}
}

func (m *merger[R]) joinByElement(e float64) {
	root := math.Sqrt(math.Abs(e))
	m.takeEnds(root, math.Copysign(root, e))
}

// joinByRow takes the middle row's two elements. Its place holds the first half's null vector. If the second half has one too,
// a rotation leaves one of them in the null space.
func (m *merger[R]) joinByRow(diagonal, beside float64) {
	middle, n := m.split-1, len(m.z)
	m.takeEnds(diagonal, beside)
	if m.Diagonal[middle], m.reach[middle] = 0, inBoth; m.Left.Data != nil {
		m.Left.Set(middle, middle, 1)
	}
	if m.part.extra > 0 {
		c, s, length := rotation(m.z[middle], float64(beside*m.first[n]))
		m.z[middle], m.first[n] = length, 0
		m.rotateRight(middle, n, c, s)
	}
}

// rotateRight sets rows i and j of the right vectors to c·x + s·y and c·y − s·x.
func (m *merger[R]) rotateRight(i, j int, c, s float64) {
	for _, ends := range [...][]float64{m.first, m.last} {
		ends[i], ends[j] = float64(c*ends[i])+float64(s*ends[j]), float64(c*ends[j])-float64(s*ends[i])
	}
	m.rotateSide(m.Right, len(m.z)+m.part.extra, i, j, c, s)
}

func (m *merger[R]) rotateSide(side factor.Block[R], cols, i, j int, c, s float64) {
	if side.Data != nil {
		dense.Rotate(m.k, cols, side.Row(i, cols), 1, side.Row(j, cols), 1, R(c), R(s), R(-s), R(c))
	}
}

// deflate takes out the rows that are solved already, to within rounding: those with a tiny z, and one of any two with nearly
// equal values, once a rotation has given its z to the other. The rest stay in order, and are then well apart.
func (m *merger[R]) deflate(sorted, deflated []int) (kept, _ []int) {
	d, z := m.Diagonal, m.z
	length := math.Sqrt(m.wide.SumSquares(z))
	reachOfZ := length // how far the matrix moves, for each unit of an element of z
	if m.IsBidiagonal {
		reachOfZ = 1
	}
	tolerance := max(float64(scalar.Epsilon[R]()*max(m.wide.MaxAbs(d), float64(length*reachOfZ))), negligible)
	if kept = sorted[:0]; m.IsBidiagonal { // the zero value's row stays for as long as any other does
		kept, sorted = sorted[:1], sorted[1:]
	}
	fixed := len(kept)
	for _, row := range sorted {
		switch {
		case float64(math.Abs(z[row])*reachOfZ) <= tolerance:
			deflated = append(deflated, row)
		case len(kept) > fixed && m.absorb(row, kept[len(kept)-1], tolerance):
			deflated, kept[len(kept)-1] = append(deflated, kept[len(kept)-1]), row
		default:
			kept = append(kept, row)
		}
	}
	if m.IsBidiagonal && math.Abs(z[kept[0]]) < tolerance {
		if z[kept[0]] = tolerance; len(kept) == 1 {
			return nil, append(deflated, kept[0])
		}
	}
	if m.IsBidiagonal && len(kept) > 1 {
		d[kept[1]] = max(d[kept[1]], tolerance/2)
	}
	return kept, deflated
}

// absorb gives the earlier row's z to the later one, if that moves the matrix by no more than the tolerance.
func (m *merger[R]) absorb(later, earlier int, tolerance float64) bool {
	d, z, gap := m.Diagonal, m.z, m.Diagonal[later]-m.Diagonal[earlier]
	// The rotation leaves gap·c·s beside the diagonal.
	square := float64(z[later]*z[later]) + float64(z[earlier]*z[earlier])
	if gap > tolerance && (m.IsBidiagonal || math.Abs(float64(gap*z[later]*z[earlier])) > float64(tolerance*square)) {
		return false
	}
	c, s, length := rotation(z[later], z[earlier])
	moved := float64(gap * s * s)
	d[later], d[earlier], z[later] = max(d[later]-moved, d[earlier]), d[earlier]+moved, length
	m.rotateRight(later, earlier, c, s)
	if m.rotateSide(m.Left, len(z), later, earlier, c, s); m.reach[later] != m.reach[earlier] {
		m.reach[later] = inBoth
	}
	return true
}
