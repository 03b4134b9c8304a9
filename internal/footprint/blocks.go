package footprint

import "github.com/ballast/ballast/internal/tuning"

// SparseWork returns the work in some sparse rows.
func SparseWork(rows, entries int64) float64 {
	return float64(entries) + float64(tuning.RowWork*float64(rows))
}

// DenseWork returns the work in some dense rows.
func DenseWork(rows, cols, elementBytes int64) float64 {
	return float64(float64(rows) * (1 + float64(cols)*float64(elementBytes)/tuning.DenseBytesPerWork))
}

// DenseHeight returns the rows in a block of a dense matrix.
func DenseHeight(cols, elementBytes int64) int64 {
	return min(max(tuning.DenseBlockBytes/elementBytes/max(cols, 1)&^(tuning.DenseRows-1), tuning.DenseRows), tuning.MostDenseRows)
}

// FullHeight returns the rows in a packed block that has all of so many columns.
func FullHeight(cols int64) int64 {
	height := RoundUp(max(1, tuning.BlockWork/Sum(cols, tuning.RowWork)), tuning.DenseRows)
	return max(1, min(height, tuning.MostFullEntries/max(cols, 1)))
}

// MostSparseBlocks bounds the blocks of at most height rows. Two neighbours have more than BlockWork, unless the first
// has reached that height.
func MostSparseBlocks(rows, entries, height int64) int64 {
	return min(rows, Sum(2*(entries/tuning.BlockWork), 2*(rows/tuning.MostSparseRows), rows/height, 4))
}

// What an operator keeps on the heap to find its blocks.
const (
	// BlockRecordBytes is four times a record, since its list grows by copying and the collector runs late.
	BlockRecordBytes = 4 * 64
)
