package footprint

import (
	"math/bits"

	"github.com/ballast/ballast/internal/tuning"
)

// MostAccumulators returns how many copies of Xᵀ·z are worth their cost, which is a pass to clear each and one to add it.
// That may be less than one.
func MostAccumulators(workPerColumn float64) float64 {
	return max(workPerColumn/tuning.WorkForEachAccumulator, min(2, workPerColumn/tuning.WorkForTwoAccumulators))
}

// Partitions returns the greatest power of two that is at most both numbers and MostPartitions, or one.
func Partitions(most float64, blocks int64) int64 {
	return 1 << (bits.Len(uint(max(1, min(most, tuning.MostPartitions, float64(blocks))))) - 1)
}

// SummingPartitions returns the partitions of a pass that needs an accumulator for each.
func SummingPartitions(work float64, cols, blocks int64) int64 {
	return Partitions(MostAccumulators(work/float64(max(cols, 1))), blocks)
}

// RepaysFinePartitions reports whether Xᵀ·z for a single column has tuning.FinePartitions, where it would otherwise have fewer.
func RepaysFinePartitions(rows, cols, entries int64) bool {
	const sparseFrom = 8 // elements for each entry. A denser row runs along the accumulator, and is cheap.
	return cols >= tuning.FineColumns && entries/cols >= tuning.FineEntries && entries/cols <= rows/sparseFrom
}

// Sizes in float64s.
const (
	slotAlignment = 16      // a pair of cache lines, so that threads share none
	liveTotals    = 1 << 19 // past this, a pass keeps only a slot for each thread
	HeapTotals    = 1 << 17 // past this, its slots are off the heap
	WidestVector  = 8
)

// LeastSums is how many sums are planned for even if none are asked for, since they cost little.
func LeastSums(width int64) int64 { return Sum(64, Product(4, width)) }

// SlotLength returns the float64s in one partition's accumulator and sums.
func SlotLength(cols, stride, sums int64) int64 {
	return RoundUp(Sum(Product(cols, stride), sums), slotAlignment)
}

// Slots returns how many partitions have an accumulator at once.
func Slots(slotLength, partitions, threads int64) int64 {
	return max(1, min(partitions, max(Sum(threads, 1), liveTotals/max(slotLength, 1))))
}

// Accumulators bounds the bytes in the slots of one pass, with that length or any less.
func Accumulators(slotLength, partitions, threads int64) int64 {
	n := min(Product(partitions, slotLength), max(Product(Sum(threads, 1), slotLength), liveTotals))
	if n <= HeapTotals {
		return pooled(8 * n)
	}
	return Product(8, n)
}

// ThreadScratch bounds one thread's heap: its z, that in float64, its sums, and the copies that its kernels make.
// A dense product with several columns makes few of those, which leaves room for a z of tuning.TallProductBytes.
func ThreadScratch(blockRows, width, sums, elementBytes int64) int64 {
	const stack, copies, packing = 64 << 10, 3 * 8 * tuning.DenseStep, 3 << 19
	bytes := Sum(stack, copies, pooled(Product(blockRows, width, elementBytes)), pooled(Product(sums, 8)))
	if elementBytes < 8 {
		bytes = Sum(bytes, pooled(Product(blockRows, width, 8)))
	}
	if width > 1 {
		bytes = Sum(bytes, packing, 8*HeapTotals) // the last is a narrower call's slots
	}
	return bytes
}

// pooled returns what package scratch takes for so many bytes.
func pooled(bytes int64) int64 {
	if bytes > 1<<62 {
		return Saturated
	}
	return 1 << bits.Len64(uint64(max(bytes, 1)-1))
}
