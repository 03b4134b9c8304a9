package mmchain

import (
	"math/bits"
	"slices"
	"sort"

	"github.com/ballast/ballast/internal/rowblock"
)

const maxPartitions = 256

// layout cuts X's rows into blocks, and the blocks into partitions of nearly equal work, whose unit is a
// sparse entry. Each list has one element more than it has parts: part i runs from element i up to element i+1.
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
	l.summing = partition(rowblock.MostAccumulators(l.work / float64(max(cols, 1))))
	l.free = partition(maxPartitions)
	return l
}
