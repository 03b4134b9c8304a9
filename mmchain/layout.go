package mmchain

import (
	"math/bits"
	"slices"
	"sort"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/kernel"
)

// source holds the blocks of X. z has the block's rows, and is compact. products is how many of multiply and
// accumulate the pass runs on each block.
type source[T blas.Float] interface {
	// multiply sets z = X·V for one block.
	multiply(k *kernel.Set[T], block int, v, z blas.Matrix[T], products int) error
	// accumulate adds Xᵀ·z for one block to sum.
	accumulate(k *kernel.Set[T], block int, z blas.Matrix[T], sum []float64, products int) error
	// sumStride returns the row stride of accumulate's sum, for a z of the given width.
	sumStride(k *kernel.Set[T], width int) int
}

const (
	maxPartitions = 256
	// A partition clears and adds an accumulator of its own, so it should do this much work for each column.
	workPerColumn = 16
	// Two partitions are worth that cost sooner, for a second core.
	workPerColumnOfTwo = 2
	// nanosPerWork is about the time that a pass spends on one sparse entry, the unit of work.
	nanosPerWork = 0.8
)

// layout cuts X's rows into blocks, and the blocks into partitions of nearly equal work.
// Each list has one element more than it has parts: part i runs from element i up to element i+1.
type layout struct {
	blocks       []int // first rows
	maxBlockRows int
	work         float64
	// summing is for passes that sum. free has no accumulators to pay for, and is for those that do not.
	summing, free []int // first blocks
}

// newLayout takes the blocks' first rows, and the work in all rows before a given one.
func newLayout(blocks []int, cols int, workBefore func(row int) float64) layout {
	count := len(blocks) - 1
	l := layout{blocks: blocks, work: workBefore(blocks[count])}
	for i := range count {
		l.maxBlockRows = max(l.maxBlockRows, blocks[i+1]-blocks[i])
	}
	partition := func(most float64) []int {
		parts := 1 << (bits.Len(uint(max(1, min(most, maxPartitions, float64(count))))) - 1)
		firsts := make([]int, 0, parts+1)
		for part := range parts {
			// A block belongs where its middle is.
			firsts = append(firsts, sort.Search(count, func(i int) bool {
				return (workBefore(blocks[i])+workBefore(blocks[i+1]))/2 >= l.work*float64(part)/float64(parts)
			}))
		}
		return slices.Compact(append(firsts, count))
	}
	perColumn := l.work / float64(max(cols, 1))
	l.summing = partition(max(perColumn/workPerColumn, min(2, perColumn/workPerColumnOfTwo)))
	l.free = partition(maxPartitions)
	return l
}
