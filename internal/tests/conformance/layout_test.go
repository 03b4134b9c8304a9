package conformance

import "gonum.org/v1/gonum/blas"

// A scheme maps a matrix's entries to the elements of a slice.
type scheme int

const (
	absent scheme = iota
	strided
	dense
	banded
	packed
)

// A structure says what the entries that are not stored are.
type structure int

const (
	general structure = iota
	symmetric
	hermitian
	triangular
)

// A layout says which entries of an operand are stored, and where.
type layout struct {
	band
	scheme       scheme
	structure    structure
	unitDiagonal bool
	stride       int // increment or leading dimension
}

func vector(n int) layout { return layout{band: full(n, 1), scheme: strided} }

// rectangle is the dense matrix A for which op(A) is rows×cols.
func rectangle(t blas.Transpose, rows, cols int) layout {
	if t != blas.NoTrans {
		rows, cols = cols, rows
	}
	return layout{band: full(rows, cols), scheme: dense}
}

func (l *layout) minLeadingDimension() int {
	if l.scheme == banded {
		return l.below + l.above + 1
	}
	return max(1, l.cols)
}

// index returns the element that holds entry (i, j).
func (l *layout) index(i, j int) int {
	switch {
	case l.scheme == strided && l.stride < 0:
		return (i - (l.rows - 1)) * l.stride
	case l.scheme == banded:
		return i*l.stride + l.below + j - i
	case l.scheme == packed && l.below == 0:
		return i*l.cols - i*(i+1)/2 + j
	case l.scheme == packed:
		return i*(i+1)/2 + j
	}
	return i*l.stride + j
}

// length returns the length of the shortest slice that gonum accepts.
func (l *layout) length() int {
	switch {
	case l.rows == 0:
		return 0
	case l.scheme == strided:
		return max(l.index(0, 0), l.index(l.rows-1, 0)) + 1
	case l.scheme == banded:
		return max(0, (min(l.rows, l.cols+l.below)-1)*l.stride+l.minLeadingDimension())
	case l.scheme == packed:
		return l.rows * (l.rows + 1) / 2
	}
	return (l.rows-1)*l.stride + l.cols
}

// A run is the columns [first, end) of row i.
type run struct{ i, first, end int }

func (r run) len() int { return r.end - r.first }

// runs yields the entries that a routine may touch. One on a special diagonal is a run of its own.
func (l *layout) runs(yield func(run) bool) {
	some := func(i, first, end int) bool { return first >= end || yield(run{i, first, end}) }
	for i := range l.rows {
		first, end := l.span(i)
		if l.unitDiagonal || l.structure == hermitian {
			if !some(i, first, i) || !l.unitDiagonal && !some(i, i, i+1) {
				return
			}
			first = i + 1
		}
		if !some(i, first, end) {
			return
		}
	}
}

// stored yields the row and column of each entry that a routine may touch.
func (l *layout) stored(yield func(i, j int) bool) {
	for r := range l.runs {
		for j := r.first; j < r.end; j++ {
			if !yield(r.i, j) {
				return
			}
		}
	}
}

// realAt reports whether only the real part of entry (i, j) counts.
func (l *layout) realAt(i, j int) bool { return i == j && l.structure == hermitian }
