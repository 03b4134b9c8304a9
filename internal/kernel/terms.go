package kernel

import "github.com/ballast/ballast/internal/scalar"

// Term is one entry of a sparse block X.
type Term[T scalar.Number] struct {
	Column, Row uint32
	Value       T
}

type termKernel[T scalar.Number] = func(n int, terms *Term[T], rows, cols int, dense *T, denseStride int, z *T, zStride, lastLanes int) bool

// ScatterTerms is [Set.Scatter] for some entries of a rows×cols X, with the same bits if each column has them in the same order.
// It reports false for one that is out of range.
func (s *Set[T]) ScatterTerms(terms []Term[T], rows, cols int, f Factors[T]) bool {
	f.trim(rows, cols, true)
	for j := 0; j < f.Width; j += mostVectors * s.Lanes() {
		vectors, lastLanes := panelAt(j, f.Width, f.SelectedStride, s.Lanes())
		if !oneTermPanel(s.scatterTerms[vectors], terms, rows, cols, &f, j, lastLanes) {
			return false
		}
	}
	return true
}

// oneTermPanel stays a call, so that the loop around it has a preemption point.
//
//go:noinline
func oneTermPanel[T scalar.Number](kernel termKernel[T], terms []Term[T], rows, cols int, f *Factors[T], column, lastLanes int) bool {
	return kernel(len(terms), first(terms, 0), rows, cols, address(f.Selected, column), f.SelectedStride, address(f.Z, column), f.ZStride, lastLanes)
}
