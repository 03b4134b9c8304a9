package kernel

import (
	"unsafe"

	"github.com/ballast/ballast/internal/scalar"
)

// Group is a number of rows of one length.
type Group struct{ Rows, Length uint32 }

// Packed is a block of sparse rows that lie in the order of their groups. Its kernels trust all of it.
type Packed[T scalar.Number] struct {
	Groups  []Group
	Numbers []uint16 // of the rows, each less than Height. It needs the capacity for Lookahead more.
	// Index has 1<<IndexShift bytes for each value, and the capacity for IndicesAhead more. Each is less than Cols.
	Index        []byte
	IndexShift   int
	Values       []T
	Height, Cols int
	// Next is prefetched, evenly over the product.
	Next []byte
}

// IndicesAhead is how many entries early a kernel may read an index.
const IndicesAhead = 48

// packedKernel is a kernel over Packed whose dense operands are of type D. It prefetches at ahead, and moves that on by
// aheadStep, for each row and each turn of its inner loop.
type packedKernel[T, D any] = func(n int, groups *Group, numbers *uint16, index *byte, values *T, ahead uintptr, aheadStep int,
	dense *D, denseStride int, z *D, zStride, lastLanes int, fresh, far bool)

// GatherPacked is [Set.Gather] for a packed block.
func (s *Set[T]) GatherPacked(x *Packed[T], f Factors[T]) {
	f.trim(x.Height, x.Cols, false)
	eachPackedPanel(s.gatherPacked, s.vectorBytes/scalar.Size[T](), x, &f)
}

// ScatterPacked is [Set.ScatterWide] for a packed block.
func (s *Set[T]) ScatterPacked(x *Packed[T], f Factors[float64]) {
	kernels := s.scatterWidePacked
	if scalar.Size[T]() == 8 {
		kernels = *(*[]packedKernel[T, float64])(unsafe.Pointer(&s.scatterPacked))
	}
	f.trim(x.Height, x.Cols, true)
	eachPackedPanel(kernels, s.vectorBytes/8, x, &f)
}

func eachPackedPanel[T, D scalar.Number](kernels []packedKernel[T, D], lanes int, x *Packed[T], f *Factors[D]) {
	far := f.isFar(x.Cols)
	for j := 0; j < f.Width; j += mostVectors * lanes {
		vectors, lastLanes := panelAt(j, f.Width, f.SelectedStride, lanes)
		onePackedPanel(kernels[3*vectors+x.IndexShift], x, x.aheadStep(far || vectors == 0), f, j, lastLanes, far)
	}
}

func (x *Packed[T]) index() *byte {
	return first(x.Index[:(len(x.Values)+IndicesAhead)<<x.IndexShift], 0)
}

func (x *Packed[T]) ahead() uintptr {
	if len(x.Next) == 0 {
		return uintptr(unsafe.Pointer(x.index()))
	}
	return uintptr(unsafe.Pointer(first(x.Next, 0)))
}

func (x *Packed[T]) aheadStep(takesFours bool) int {
	const cacheLine = 64
	turns := len(x.Numbers) + len(x.Values)
	if takesFours {
		turns = 0
		for _, g := range x.Groups {
			turns += int(g.Rows * (1 + g.Length/4))
		}
	}
	return min((len(x.Next)+turns-1)/turns, cacheLine)
}

// onePackedPanel stays a call, so that the loop around it has a preemption point.
//
//go:noinline
func onePackedPanel[T, D scalar.Number](kernel packedKernel[T, D], x *Packed[T], aheadStep int, f *Factors[D], column, lastLanes int, far bool) {
	kernel(len(x.Groups), first(x.Groups, 0), first(x.Numbers[:len(x.Numbers)+Lookahead], 0), x.index(), first(x.Values, 0), x.ahead(), aheadStep,
		address(f.Selected, column), f.SelectedStride, address(f.Z, column), f.ZStride, lastLanes, f.Fresh, far)
}
