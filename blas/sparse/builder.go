package sparse

import (
	"math"
	"slices"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/triplet"
)

// builderBlock is the number of entries that are packed together, while they are in cache.
const builderBlock = 1 << 14

// Builder collects the entries of a matrix in any order. It is not safe for concurrent use.
type Builder[T blas.Float] struct {
	rows, cols int
	blocks     []triplet.Block[T]
	pending    []triplet.Entry[T]
	err        error
}

// NewBuilder returns a builder of a rows×cols matrix with no entries. Each dimension is at most 2³¹−1.
func NewBuilder[T blas.Float](rows, cols int) *Builder[T] {
	b := &Builder[T]{rows: rows, cols: cols}
	if min(rows, cols) < 0 || max(rows, cols) > math.MaxInt32 || rows == math.MaxInt {
		b.err = malformed(noRow, "%d×%d, but a Builder's dimensions are from 0 to %d", rows, cols, min(math.MaxInt32, math.MaxInt-1))
	}
	return b
}

// Add adds v to the entry in row i and column j, which are zero-based. [Builder.Build] reports an index out of range.
func (b *Builder[T]) Add(i, j int, v T) {
	require(b != nil, nilBuilder)
	if b.err != nil {
		return
	}
	if uint(i) >= uint(b.rows) || uint(j) >= uint(b.cols) {
		row := noRow
		if uint(i) < uint(b.rows) {
			row = i
		}
		b.err = malformed(row, "entry (%d, %d) is outside a %d×%d matrix", i, j, b.rows, b.cols)
		return
	}
	b.pending = append(b.pending, triplet.Entry[T]{Row: int32(i), Col: int32(j), Value: v})
	if len(b.pending) == builderBlock {
		routinesFor[T]().packPending(b)
	}
}

func packPending[T blas.Float](b *Builder[T]) {
	b.blocks, b.pending = append(b.blocks, triplet.Pack(b.rows, b.pending)), b.pending[:0]
}

// Build returns a new matrix of all the entries added so far, in time linear in their number and the rows.
// Repeated entries are summed in the order added, and zeros are stored. The builder stays usable.
// A bad dimension, or the first index out of range, is a [*StructureError].
func (b *Builder[T]) Build() (*CSR[T], error) {
	require(b != nil, nilBuilder)
	if b.err != nil {
		return nil, b.err
	}
	return routinesFor[T]().build(b), nil
}

func build[T blas.Float](b *Builder[T]) *CSR[T] {
	rowPtr, colIdx, values := triplet.Compress(b.rows, append(slices.Clip(b.blocks), triplet.Pack(b.rows, b.pending)))
	return csrOf(b.rows, b.cols, rowPtr, colIdx, values)
}
