package sparse

import (
	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/footprint"
	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/rowblock"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/scratch"
	"github.com/ballast/ballast/internal/span"
	"github.com/ballast/ballast/internal/tuning"
)

// batch is a scattering with far fewer layers than threads. They all work on one part, some blocks at a time, and share its layer
// through [rowblock.Bins]. That changes no bit.
type batch[T blas.Float] struct {
	scattering[T]
	owners rowblock.Owners
	target []T
	space  []byte // has so many bytes for each block, from first on: its bins, and then its Z
	bytes  int
	first  int
	sorted span.Span // the blocks that the job's pieces, the owners, add. While it is empty, the pieces are blocks to sort.
}

// inBatches does all the parts. Its caller must be pooling.
func (s *scattering[T]) inBatches(team pool.Team) {
	const cacheLines = 128
	threads := team.Helpers + 1
	b := batch[T]{scattering: *s, owners: rowblock.NewOwners(threads, s.stride*scalar.Size[T]())}
	b.bytes = (footprint.BinBytes + s.blocks.MaxHeight*s.b.cols*scalar.Size[T]() + cacheLines - 1) &^ (cacheLines - 1)
	size := threads * max(1, min(tuning.BinnedBlocks, tuning.BinnedBytes/b.bytes))
	space := scratch.Get[byte](size * b.bytes)
	defer scratch.Put(space)
	b.space = space
	for i, p := range s.parts {
		b.target = s.emptySums(i)
		for b.first = p.blocks.From; b.first < p.blocks.To; b.first += size {
			end := min(b.first+size, p.blocks.To)
			b.sorted = span.Span{}
			pool.Run(&b, end-b.first, team)
			b.add(end, team)
		}
	}
}

// add adds the blocks before end. The owners share each stretch of sorted ones, and the caller alone takes the others.
func (b *batch[T]) add(end int, team pool.Team) {
	isSkipped := func(block int) bool {
		bins, _ := b.held(block)
		return bins.IsSkipped()
	}
	for from := b.first; from < end; from = b.sorted.To + 1 {
		if b.sorted = rowblock.SortedFrom(from, end, isSkipped); !b.sorted.IsEmpty() {
			pool.Run(b, b.owners.Count(), team)
		}
		if block := b.sorted.To; block < end {
			_, z := b.held(block)
			require(b.blocks.Scatter(b.k, rowblock.Once(block), b.factors(block, b.target, z, false)), changedIndex)
		}
	}
}

func (b *batch[T]) held(block int) (bins rowblock.Bins[T], z []T) {
	space := b.space[(block-b.first)*b.bytes:][:b.bytes]
	return rowblock.BinsIn[T](b.owners, space), memory.As[T](space[footprint.BinBytes:])
}

func (b *batch[T]) Do(piece int) {
	if b.sorted.IsEmpty() {
		b.sort(b.first + piece)
		return
	}
	for block := b.sorted.From; block < b.sorted.To; block++ {
		bins, z := b.held(block)
		height := b.blocks.FirstRows[block+1] - b.blocks.FirstRows[block]
		require(bins.Scatter(b.k, piece, height, b.c.rows, b.factors(block, b.target, z, false)), changedIndex)
	}
}

func (b *batch[T]) sort(block int) {
	bins, z := b.held(block)
	if b.factors(block, nil, z, true); b.stride == 1 && b.blocks.IsBand(block) {
		bins.Skip()
	} else {
		rowblock.Sort(b.blocks, block, &bins)
	}
}
