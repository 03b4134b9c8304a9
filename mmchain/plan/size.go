package plan

import (
	"cmp"

	"github.com/ballast/ballast/internal/footprint"
	"github.com/ballast/ballast/internal/tuning"
)

// Layout is a way to store a matrix by rows.
type Layout string

// The layouts.
const (
	Dense Layout = "dense"
	// CSR has 32-bit column indices and 64-bit row pointers.
	CSR Layout = "csr"
	// Packed is mmchain's own row blocks. Only they can be on disk.
	Packed Layout = "packed"
	// RowObjects has an object for each non-empty row, at the [ObjectCosts] that the caller gives.
	RowObjects Layout = "row-objects"
)

// ObjectCosts are the constants of [RowObjects]. With m rows and z entries, it takes
//
//	Matrix + Slot·m + min(m, z)·(Row + (Index + element)·max(LeastCapacity, ⌈z/m⌉))
//
// bytes. SystemDS has Matrix 92, Slot 8, Row 116, Index 4 and LeastCapacity 4.
type ObjectCosts struct {
	Matrix        int64 `json:"matrix"`
	Slot          int64 `json:"slot"`
	Row           int64 `json:"row"`
	Index         int64 `json:"index"`
	LeastCapacity int64 `json:"leastCapacity"`
}

// validate also checks the layout that the costs are to go with.
func (o ObjectCosts) validate(layout Layout) error {
	switch {
	case layout == RowObjects && o == ObjectCosts{}:
		return invalid("the layout %s needs ObjectCosts", RowObjects)
	case layout != Dense && layout != CSR && layout != Packed && layout != RowObjects:
		return invalid("the layout %q is unknown", string(layout))
	}
	return notNegative("an object cost", o.Matrix, o.Slot, o.Row, o.Index, o.LeastCapacity)
}

// Size is the bytes of a matrix. RowOverhead is all that is neither a value nor a column index.
type Size struct {
	Values      int64 `json:"values"`
	Indices     int64 `json:"indices"`
	RowOverhead int64 `json:"rowOverhead"`
}

// Total returns the sum, or [Unlimited] if that is too large to count.
func (s Size) Total() int64 { return footprint.Size(s).Total() }

// SizeOf returns the bytes of a matrix in a layout; for [Packed], the most that it can take. For the other orientation,
// pass [Shape.Transposed]. Only [RowObjects] uses objects. The only error is [ErrInvalid].
func SizeOf(x Shape, layout Layout, objects ObjectCosts) (Size, error) {
	if err := cmp.Or(x.validate(), objects.validate(layout)); err != nil {
		return Size{}, err
	}
	return boundCensus(x, layout, objects, Unlimited).Matrix, nil
}

// boundCensus returns the most that a census can find, in blocks of at most the given height.
func boundCensus(x Shape, layout Layout, objects ObjectCosts, height int64) Census {
	rows, entries, element := x.Rows, x.entries(), x.Element.bytes()
	c := Census{
		Layout: layout, Matrix: Size{Values: footprint.Product(entries, element)},
		Blocks: footprint.MostSparseBlocks(rows, entries, height), BlockRows: min(rows, height, tuning.MostSparseRows),
	}
	switch layout {
	case Dense:
		height = min(height, footprint.DenseHeight(x.Cols, element))
		c.Blocks, c.BlockRows = footprint.CeilDiv(rows, height), min(rows, height)
		c.Matrix.Values = footprint.Product(rows, x.Cols, element)
	case CSR:
		c.Matrix.Indices, c.Matrix.RowOverhead = footprint.Product(entries, 4), footprint.Product(footprint.Sum(rows, 1), 8)
	case Packed:
		all := footprint.Packed{FilledRows: min(rows, entries), Entries: entries, Cols: x.Cols, ElementBytes: element, Full: x.Full}
		c.Matrix = Size(all.Bound(c.Blocks))
		c.BlockEntries = min(entries, max(x.longestRow(), tuning.BlockWork, min(tuning.MostFullEntries,
			footprint.Sum(tuning.BlockWork, footprint.Product(tuning.DenseRows, x.longestRow())))))
		all.FilledRows, all.Entries = min(all.FilledRows, c.BlockRows), c.BlockEntries
		c.BlockBytes = all.Bound(1).Total()
	case RowObjects:
		c.Matrix.Indices = footprint.Product(entries, objects.Index)
		c.Matrix.RowOverhead = objects.overhead(rows, entries, element)
	}
	return c
}

// overhead includes the rows' unused capacity.
func (o ObjectCosts) overhead(rows, entries, elementBytes int64) int64 {
	filled := min(rows, entries)
	capacity := footprint.Product(filled, max(o.LeastCapacity, footprint.CeilDiv(entries, max(rows, 1))))
	if capacity == footprint.Saturated {
		return capacity
	}
	return footprint.Sum(o.Matrix, footprint.Product(rows, o.Slot), footprint.Product(filled, o.Row),
		footprint.Product(capacity-entries, footprint.Sum(o.Index, elementBytes)))
}
