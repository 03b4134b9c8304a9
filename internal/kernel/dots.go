package kernel

import (
	"math/bits"

	"github.com/ballast/ballast/internal/scalar"
)

// DotRowGroup is the most rows of A that Dots takes together.
const DotRowGroup = 4

// DotProducts describes C = Alpha·A·B + Beta·C for real types, where A and Bᵀ have contiguous rows of K ≥ 1 elements,
// and C has N columns. Beta = 0 does not read C. No element's result depends on its row.
type DotProducts[T scalar.Number] struct {
	N, K                   int
	AStride, BStride       int
	CRowStride, CColStride int
	Alpha, Beta            T
}

// Dots computes the given number of p's rows. It suits a long A and a B that stays in cache.
// The kernel takes a group of A's rows together. Those lie gap rows apart, so that each continues a long stream through
// memory. While it goes through B's columns with one group, it prefetches the next.
func (s *Set[T]) Dots(p *DotProducts[T], rows int, a, b, c []T) {
	for done := 0; done < rows; {
		group := bits.Len(uint(min(rows-done, 1<<(len(s.dots)-1)))) - 1
		gap := (rows - done) >> group
		for i := done; i < done+gap; i++ {
			s.dotStrip(p, group, gap, a[i*p.AStride:], b, c[i*p.CRowStride:])
		}
		done += gap << group
	}
}

// dotStrip stays a call, so that the loop around it has a preemption point.
//
//go:noinline
func (s *Set[T]) dotStrip(p *DotProducts[T], group, gap int, a, b, c []T) {
	const line = 64
	last, ahead, drift := (1<<group-1)*gap, 4*line, 0
	if tiles := uint32(p.N+s.dotColumns-1) / uint32(s.dotColumns); tiles > 1 {
		ahead, drift = p.AStride*scalar.Size[T](), int((line+tiles-1)/tiles)-line
	}
	s.dots[group](p.N, p.K, first(a, last*p.AStride+p.K), gap*p.AStride, first(b, (p.N-1)*p.BStride+p.K), p.BStride,
		first(c, last*p.CRowStride+(p.N-1)*p.CColStride+1), gap*p.CRowStride, p.CColStride, p.Alpha, p.Beta, p.Beta != 0, ahead, drift)
}
