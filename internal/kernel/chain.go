package kernel

import (
	"unsafe"

	"github.com/ballast/ballast/internal/scalar"
)

// Rewrite is the f of a chain Xᵀ·f(X·v). It multiplies by PerRow, or subtracts it, or does nothing and has none.
type Rewrite[T scalar.Number] struct {
	PerRow            []T
	Weighs, Subtracts bool
}

// Of returns f(z) for the given row.
func (f Rewrite[T]) Of(row int, z T) T {
	switch {
	case f.Weighs:
		return scalar.Mul(z, f.PerRow[row])
	case f.Subtracts:
		return z - f.PerRow[row]
	}
	return z
}

// From returns f for the rows from the given one on.
func (f Rewrite[T]) From(row int) Rewrite[T] {
	if f.Weighs || f.Subtracts {
		f.PerRow = f.PerRow[row:]
	}
	return f
}

func (f Rewrite[T]) start(rows int) *T {
	if f.Weighs || f.Subtracts {
		return first(f.PerRow, rows)
	}
	return nil
}

// ChainRows: sums += Xᵀ·f(X·v), for real types. X is the rows of a, and those that lie gap, 2·gap and 3·gap rows after
// them. a has no Growth.
func (s *Set[T]) ChainRows(a *Panel[T], gap int, v []T, f Rewrite[T], sums []T) {
	rows := 3*gap + a.Rows
	s.chainRows(a.Rows, a.Cols, first(a.Data, (rows-1)*a.Stride+a.Cols), a.Stride, gap, first(v, a.Cols), first(sums, a.Cols),
		f.start(rows), f.Weighs, f.Subtracts)
}

type packedChain[T any] = func(n int, groups *Group, numbers *uint16, index *byte, values *T, ahead uintptr, aheadStep int,
	v *T, sums *float64, perRow *T, weighs, subtracts bool)

// ChainPacked: sums += Xᵀ·f(X·v), with the bits of GatherPacked and ScatterPacked on a single column.
func (s *Set[T]) ChainPacked(x *Packed[T], v []T, f Rewrite[T], sums []float64) {
	s.chainPacked[x.IndexShift](len(x.Groups), first(x.Groups, 0), first(x.Numbers, 0), x.index(), first(x.Values, 0), x.ahead(), x.aheadStep(true),
		first(v, x.Cols), first(sums, x.Cols), f.start(x.Height), f.Weighs, f.Subtracts)
}

// ChainPaired is ChainPacked for a wide X, where it misses the cache once for each entry, and not twice. Element 2j of pairs is the sum
// for column j, and the next starts with v[j].
func (s *Set[T]) ChainPaired(x *Packed[T], f Rewrite[T], pairs []float64) {
	const plainKernels = 3
	sums := first(pairs, 2*x.Cols)
	s.chainPacked[plainKernels+x.IndexShift](len(x.Groups), first(x.Groups, 0), first(x.Numbers, 0), x.index(), first(x.Values, 0), x.ahead(),
		x.aheadStep(true), (*T)(unsafe.Pointer(at(sums, 1))), sums, f.start(x.Height), f.Weighs, f.Subtracts)
}

type listedChain[T any] = func(n int, rows *Row, index *int32, values *T, cols, readable, ahead, aheadStep int,
	v *T, sums *float64, perRow *T, weighs, subtracts bool) bool

// ChainListed: sums += Xᵀ·f(X·v), with the bits of Gather and ScatterWide on a single column.
func (s *Set[T]) ChainListed(x *Rows[T], v []T, f Rewrite[T], sums []float64) bool {
	return s.chainListed(len(x.List), x.list(), first(x.Index, len(x.Values)), first(x.Values, 0), x.Cols, len(x.Index), x.Ahead, x.AheadStep,
		first(v, x.Cols), first(sums, x.Cols), f.start(x.Height), f.Weighs, f.Subtracts)
}
