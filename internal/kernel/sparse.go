package kernel

import (
	"unsafe"

	"github.com/ballast/ballast/internal/scalar"
)

// Row places one row of a block: its number, and its entries, counted from the block's first.
type Row struct{ Number, Start, Length uint16 }

// Rows is a block of sparse rows. Its kernels trust List, but check each column index as they meet it, and report
// false for one that is out of range, because Index and Values may be borrowed from a user.
type Rows[T scalar.Number] struct {
	// List holds the rows to visit. Their numbers are less than Height, and their entries lie within Values.
	// It needs the capacity for Lookahead more, whose values do not matter.
	List         []Row
	Index        []int32
	Values       []T
	Height, Cols int
	// Each row prefetches the entries at Ahead, which then moves on by AheadStep, at most MaxAheadStep.
	Ahead, AheadStep int
}

// sparseKernel is a kernel over Rows whose dense operands are of type D.
type sparseKernel[T, D any] = func(n int, rows *Row, index *int32, values *T, cols, ahead, aheadStep int,
	dense *D, denseStride int, z *D, zStride, lastLanes int) bool

const (
	// MaxAheadStep is the number of entries of the next block that one row prefetches.
	MaxAheadStep = 16
	// Lookahead is how many rows early the kernels move a row's entries into the first-level cache.
	Lookahead = 6
)

// Gather: Z += X·V, for a V of the given width and a compact Z.
func (s *Set[T]) Gather(x *Rows[T], v []T, vStride, width int, z []T) bool {
	return eachPanel(s.gather, s.vectorBytes/scalar.Size[T](), x, v, vStride, (x.Cols-1)*vStride+width, z, width)
}

// ScatterStride returns the stride of Scatter's S: one for a single column, otherwise a whole number of vectors.
func (s *Set[T]) ScatterStride(width int) int {
	if width == 1 {
		return 1
	}
	lanes := s.vectorBytes / scalar.Size[T]()
	return (width + lanes - 1) / lanes * lanes
}

// Scatter: S += Xᵀ·Z, for a compact Z of the given width. It may overwrite S's padding.
func (s *Set[T]) Scatter(x *Rows[T], z []T, width int, sums []T) bool {
	stride := s.ScatterStride(width)
	return eachPanel(s.scatter, s.vectorBytes/scalar.Size[T](), x, sums, stride, x.Cols*stride, z, width)
}

// ScatterWide is Scatter in float64, for real types. stride is the float64 kernels' ScatterStride.
func (s *Set[T]) ScatterWide(x *Rows[T], z []float64, width int, sums []float64, stride int) bool {
	kernels := s.scatterWide
	if scalar.Size[T]() == 8 {
		kernels = *(*[]sparseKernel[T, float64])(unsafe.Pointer(&s.scatter))
	}
	return eachPanel(kernels, s.vectorBytes/8, x, sums, stride, x.Cols*stride, z, width)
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

// eachPanel runs a list of sparse kernels over the columns of Z, and of the dense operand of the given extent.
func eachPanel[T, D scalar.Number](kernels []sparseKernel[T, D], lanes int, x *Rows[T], dense []D, stride, extent int, z []D, width int) bool {
	dense, z = dense[:extent], z[:x.Height*width]
	for j := 0; j < width; j += mostVectors * lanes {
		vectors, lastLanes := panelAt(j, width, stride, lanes)
		if !onePanel(kernels[vectors], x, dense[j:], stride, z[j:], width, lastLanes) {
			return false
		}
	}
	return true
}

// onePanel stays a call, so that the loop around it has a preemption point.
//
//go:noinline
func onePanel[T, D scalar.Number](kernel sparseKernel[T, D], x *Rows[T], dense []D, stride int, z []D, width, lastLanes int) bool {
	return kernel(len(x.List), first(x.List[:len(x.List)+Lookahead], 0), first(x.Index, len(x.Values)), first(x.Values, 0),
		x.Cols, x.Ahead, x.AheadStep, first(dense, 0), stride, first(z, 0), width, lastLanes)
}
