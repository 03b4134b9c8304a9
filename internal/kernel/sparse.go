package kernel

import (
	"unsafe"

	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/tuning"
)

// Row places one row of a block: its number, and its entries, counted from the block's first.
type Row struct{ Number, Start, Length uint16 }

// Rows is a block of sparse rows. Its kernels trust List, but check each column index as they meet it, and report
// false for one that is out of range, because Index and Values may be borrowed from a user.
type Rows[T scalar.Number] struct {
	// List holds the rows to visit. Their numbers are less than Height, and their entries lie within Values.
	// It needs the capacity for Lookahead more, whose values do not matter.
	List []Row
	// Index has one for each value, and may go on with those of later blocks, which the kernels read for prefetching.
	Index        []int32
	Values       []T
	Height, Cols int
	// Each row prefetches the entries at Ahead, which then moves on by AheadStep, at most MaxAheadStep. A long row does so
	// several times.
	Ahead, AheadStep int
}

// Factors is the dense matrices of a product with a sparse block X. Both have Width columns.
type Factors[D scalar.Number] struct {
	// Selected has a row for each column of X, and Z one for each row. If Selected is one contiguous column, so is Z.
	Selected, Z                    []D
	SelectedStride, ZStride, Width int
	// Fresh makes a gather overwrite the rows of Z that it visits, instead of adding to them.
	Fresh bool
}

// isFar reports whether the kernels should prefetch the rows of Selected.
func (f *Factors[D]) isFar(cols int) bool {
	return cols*f.SelectedStride*scalar.Size[D]() > tuning.NearFactorBytes
}

// trim panics unless the factors suit an X of the given size. A scatter writes whole strides of Selected.
func (f *Factors[D]) trim(height, cols int, scatters bool) {
	last := f.Width
	if scatters {
		last = f.SelectedStride
	}
	f.Selected, f.Z = f.Selected[:(cols-1)*f.SelectedStride+last], f.Z[:(height-1)*f.ZStride+f.Width]
}

// sparseKernel is a kernel over Rows whose dense operands are of type D.
type sparseKernel[T, D any] = func(n int, rows *Row, index *int32, values *T, cols, readable, ahead, aheadStep int,
	dense *D, denseStride int, z *D, zStride, lastLanes int, fresh, far bool) bool

const (
	// MaxAheadStep is the number of entries of the next block that are prefetched at a time.
	MaxAheadStep = 16
	// Lookahead is how many rows early the kernels move a row's entries into the first-level cache.
	Lookahead = 6
)

// Gather: Z += X·Selected.
func (s *Set[T]) Gather(x *Rows[T], f Factors[T]) bool {
	f.trim(x.Height, x.Cols, false)
	return eachPanel(s.gather, s.vectorBytes/scalar.Size[T](), x, &f)
}

// ScatterStride returns the stride that a scatter needs of Selected: one for a single column, otherwise a whole number of vectors.
func (s *Set[T]) ScatterStride(width int) int {
	if width == 1 {
		return 1
	}
	lanes := s.vectorBytes / scalar.Size[T]()
	return (width + lanes - 1) / lanes * lanes
}

// Scatter: Selected += Xᵀ·Z. It may overwrite the padding of Selected.
func (s *Set[T]) Scatter(x *Rows[T], f Factors[T]) bool {
	f.trim(x.Height, x.Cols, true)
	return eachPanel(s.scatter, s.vectorBytes/scalar.Size[T](), x, &f)
}

// ScatterWide is Scatter in float64, for real types, with the ScatterStride of the float64 kernels.
func (s *Set[T]) ScatterWide(x *Rows[T], f Factors[float64]) bool {
	kernels := s.scatterWide
	if scalar.Size[T]() == 8 {
		kernels = *(*[]sparseKernel[T, float64])(unsafe.Pointer(&s.scatter))
	}
	f.trim(x.Height, x.Cols, true)
	return eachPanel(kernels, s.vectorBytes/8, x, &f)
}

// mostVectors is how many vector registers a sparse kernel fills with a row of Z. A wider Z takes several calls.
const mostVectors = 4

// panelAt returns how many vectors the kernel call for Z's columns from j on takes, and how many lanes of the last one.
// Zero vectors selects the kernel for a single contiguous column.
func panelAt(j, width, stride, lanes int) (vectors, lastLanes int) {
	if width == 1 && stride == 1 {
		return 0, 1
	}
	n := min(mostVectors*lanes, width-j)
	vectors = (n + lanes - 1) / lanes
	return vectors, n - (vectors-1)*lanes
}

// eachPanel runs a list of sparse kernels over the factors' columns.
func eachPanel[T, D scalar.Number](kernels []sparseKernel[T, D], lanes int, x *Rows[T], f *Factors[D]) bool {
	for j := 0; j < f.Width; j += mostVectors * lanes {
		vectors, lastLanes := panelAt(j, f.Width, f.SelectedStride, lanes)
		if !onePanel(kernels[vectors], x, f, j, lastLanes) {
			return false
		}
	}
	return true
}

// onePanel stays a call, so that the loop around it has a preemption point.
//
//go:noinline
func onePanel[T, D scalar.Number](kernel sparseKernel[T, D], x *Rows[T], f *Factors[D], column, lastLanes int) bool {
	return kernel(len(x.List), x.list(), first(x.Index, len(x.Values)), first(x.Values, 0), x.Cols, len(x.Index), x.Ahead, x.AheadStep,
		address(f.Selected, column), f.SelectedStride, address(f.Z, column), f.ZStride, lastLanes, f.Fresh, f.isFar(x.Cols))
}

func (x *Rows[T]) list() *Row { return first(x.List[:len(x.List)+Lookahead], 0) }
