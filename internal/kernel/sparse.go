package kernel

import "github.com/ballast/ballast/internal/scalar"

// Rows is a block of CSR rows. Its kernels check every row pointer and column index as they meet it,
// and report false for one that is out of range, because the slices may be borrowed from a user.
type Rows[T scalar.Number] struct {
	// Order lists the rows to visit. None is empty, and each is less than len(RowPtr)−1.
	Order  []uint16
	RowPtr []int64
	Index  []int32
	Values []T
	Cols   int
	// Each row prefetches the entries at Ahead, which then moves on by AheadStep, at most MaxAheadStep.
	Ahead, AheadStep int
}

// MaxAheadStep is the number of entries that one row prefetches.
const MaxAheadStep = 16

// Gather: Z += X·V, for a V of the given width and a compact Z.
func (s *Set[T]) Gather(x *Rows[T], v []T, vStride, width int, z []T) bool {
	lanes := s.vectorBytes / scalar.Size[T]()
	for j, step := 0, lanes*(len(s.gather)-1); j < width; j += step {
		n := min(step, width-j)
		vectors := (n + lanes - 1) / lanes
		lastLanes := n - (vectors-1)*lanes
		if width == 1 && vStride == 1 {
			vectors = 0
		}
		if !s.gather[vectors](len(x.Order), first(x.Order, 0), first(x.RowPtr, 0), first(x.Index, len(x.Values)),
			first(x.Values, 0), len(x.Values), x.Cols, x.Ahead, x.AheadStep,
			first(v[j:], (x.Cols-1)*vStride+n), vStride, first(z[j:], (len(x.RowPtr)-2)*width+n), width, lastLanes) {
			return false
		}
	}
	return true
}

// ScatterStride returns the stride of Scatter's S: one for a single column, otherwise a whole number of vectors.
func (s *Set[T]) ScatterStride(width int) int {
	if width == 1 {
		return 1
	}
	lanes := s.vectorBytes / 8
	return (width + lanes - 1) / lanes * lanes
}

// Scatter: S += Xᵀ·Z in float64, for a compact Z of the given width. It may overwrite S's padding.
func (s *Set[T]) Scatter(x *Rows[T], z []float64, width int, sums []float64) bool {
	lanes, stride := s.vectorBytes/8, s.ScatterStride(width)
	for j, step := 0, lanes*(len(s.scatter)-1); j < width; j += step {
		n := min(step, width-j)
		vectors := (n + lanes - 1) / lanes
		lastLanes := n - (vectors-1)*lanes
		if width == 1 {
			vectors = 0
		}
		if !s.scatter[vectors](len(x.Order), first(x.Order, 0), first(x.RowPtr, 0), first(x.Index, len(x.Values)),
			first(x.Values, 0), len(x.Values), x.Cols, x.Ahead, x.AheadStep,
			first(sums[j:], x.Cols*stride-j), stride, first(z[j:], (len(x.RowPtr)-2)*width+n), width, lastLanes) {
			return false
		}
	}
	return true
}
