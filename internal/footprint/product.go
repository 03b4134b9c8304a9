package footprint

import "github.com/ballast/ballast/internal/tuning"

// What the steps of a general product take. The kernels' own scratch memory, a few megabytes a thread, is left out.

// DenseBytes returns the size of a dense matrix.
func DenseBytes(rows, cols, elementBytes int64) int64 { return Product(rows, cols, elementBytes) }

// CSRBytes returns the size of a CSR matrix.
func CSRBytes(rows, entries, elementBytes int64) int64 {
	return Sum(Product(entries, 4+elementBytes), Product(rows, 8), 8)
}

// Sparse is a CSR matrix as it is held, and whether it is used transposed.
type Sparse struct {
	Rows, Cols, Entries int64
	Transposed          bool
}

// ByRows returns the size of the copy in row form that a transposed matrix needs.
func (s Sparse) ByRows(elementBytes int64) int64 {
	if !s.Transposed {
		return 0
	}
	return CSRBytes(s.Cols, s.Entries, elementBytes)
}

// TimesDense bounds the workspace of a product with a dense matrix of the given width: the row index, and each panel's
// accumulators, or its copy if the dense matrix is not held by rows.
func (s Sparse) TimesDense(width int64, byRows bool, elementBytes, threads int64) int64 {
	if CeilDiv(width, tuning.CopiedPanel) < Product(tuning.PanelsEach, threads) {
		threads = 1
	}
	bytes := Product(threads, s.panel(min(width, tuning.CopiedPanel), byRows, elementBytes))
	if last := width % tuning.CopiedPanel; width > tuning.CopiedPanel && last > 0 { // whose memory is of another size, and so not reused
		bytes = Sum(bytes, s.panel(last, byRows, elementBytes))
	}
	return Sum(Product(s.Rows, RowIndexBytes), bytes)
}

func (s Sparse) panel(width int64, byRows bool, elementBytes int64) (panel int64) {
	stride := int64(1)
	if width > 1 {
		stride = RoundUp(width, 64/elementBytes)
	}
	switch size := Product(s.Cols, stride, elementBytes); {
	case s.Transposed:
		if layers := SummingPartitions(SparseWork(s.Rows, s.Entries), s.Cols, tuning.MostPartitions) - 1; layers > 0 {
			panel = pooled(Product(layers, size))
		}
		if width > 1 {
			panel = Sum(panel, pooled(size))
		}
	case !byRows:
		panel = pooled(size)
	}
	return panel
}

// TimesSparse bounds the workspace of a sparse product, beyond any copies in row form: each thread's marks on the
// columns of the right operand, or on those that it uses.
func TimesSparse(depth, cols, rightEntries, threads int64) int64 {
	const columnBytes, renumberingBytes = 5, 24
	bytes := Sum(depth, Product(threads, min(cols, Product(rightEntries+1, tuning.ColumnsPerEntry)), columnBytes))
	if cols/tuning.ColumnsPerEntry > rightEntries {
		bytes = Sum(bytes, Product(rightEntries, renumberingBytes))
	}
	return bytes
}

const (
	// RowIndexBytes is what the index of a CSR matrix takes for each row.
	RowIndexBytes = 6
)
