package footprint

// How rows are cut into blocks. The unit of work is one sparse entry.
const (
	RowWork        = 2        // what a row costs beyond its entries
	BlockWork      = 10 << 10 // two blocks, the current and the prefetched, stay in the second-level cache
	MostSparseRows = BlockWork / RowWork

	// A block of full rows goes on to a multiple of DenseRows, which the dense kernels take together,
	// unless that would pass MostFullEntries.
	DenseRows       = 8
	MostFullEntries = 1 << 16

	DenseBlockBytes   = 128 << 10 // stays in the second-level cache between a block's two products
	mostDenseRows     = 2048
	denseBytesPerWork = 24
)

// SparseWork returns the work in some sparse rows.
func SparseWork(rows, entries int64) float64 {
	return float64(entries) + float64(RowWork*float64(rows))
}

// DenseWork returns the work in some dense rows.
func DenseWork(rows, cols, elementBytes int64) float64 {
	return float64(float64(rows) * (1 + float64(cols)*float64(elementBytes)/denseBytesPerWork))
}

// DenseHeight returns the rows in a block of a dense matrix.
func DenseHeight(cols, elementBytes int64) int64 {
	return min(max(DenseBlockBytes/elementBytes/max(cols, 1)&^(DenseRows-1), DenseRows), mostDenseRows)
}

// MostSparseBlocks bounds the blocks of at most height rows. Two neighbours have more than BlockWork, unless the first
// has reached that height.
func MostSparseBlocks(rows, entries, height int64) int64 {
	return min(rows, Sum(2*(entries/BlockWork), 2*(rows/MostSparseRows), rows/height, 4))
}

// What an operator keeps on the heap to find its blocks.
const (
	BorrowedRowBytes = 6 // for each row of a borrowed CSR
	// BlockRecordBytes is four times a record, since its list grows by copying and the collector runs late.
	BlockRecordBytes = 4 * 64
)
