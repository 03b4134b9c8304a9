package mmchain

import (
	"slices"
	"sort"

	"github.com/ballast/ballast/internal/footprint"
	"github.com/ballast/ballast/internal/tuning"
)

// layout cuts X's rows into blocks, and the blocks into partitions of nearly equal work, whose unit is a
// sparse entry. Each list has one element more than it has parts: part i runs from element i up to element i+1.
type layout struct {
	blocks       []int // first rows
	maxBlockRows int
	work         float64
	// A pass that sums needs an accumulator for each partition, and uses summing.
	// One that does not, such as Xv, can afford more partitions, and uses free.
	summing, free []int // first blocks
	fine          []int // for the passes whose schedule asks for more than summing has. Some may be empty.
}

// newLayout takes the blocks' first rows, and the work in all blocks before a given one.
func newLayout(blocks []int, cols int, workBefore func(block int) float64) layout {
	count := len(blocks) - 1
	l := layout{blocks: blocks, work: workBefore(count)}
	for i := range count {
		l.maxBlockRows = max(l.maxBlockRows, blocks[i+1]-blocks[i])
	}
	partition := func(parts int64) []int {
		firsts := make([]int, 0, parts+1)
		for part := range parts {
			// A block belongs where its middle is.
			firsts = append(firsts, sort.Search(count, func(i int) bool {
				return (workBefore(i)+workBefore(i+1))/2 >= l.work*float64(part)/float64(parts)
			}))
		}
		return append(firsts, count)
	}
	l.summing = slices.Compact(partition(footprint.SummingPartitions(l.work, int64(cols), int64(count))))
	l.free = slices.Compact(partition(footprint.Partitions(tuning.MostPartitions, int64(count))))
	if len(l.summing) <= tuning.FinePartitions && l.work >= tuning.FinePartitions*tuning.BlockWork {
		l.fine = partition(tuning.FinePartitions)
	}
	return l
}
