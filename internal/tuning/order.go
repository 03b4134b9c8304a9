// Package tuning is the table of sizes, thresholds and costs by which work is cut and routed.
//
// The constants in this file decide the order of some sum, so changing one changes the last bits of results. They must be
// the same on every CPU. Those in speed.go change no bit, and may follow the machine.
// The kernels' register tiles are the generator's, in internal/gen/kernels.
package tuning

// A route or a cut that decides an order takes these sizes, which are AVX2's, and never those of the kernels in use.
const (
	SumBytes     = 32 // of a vector whose lanes are added up
	TileRowBytes = 64
	StripRows    = 6 // for a real type. A complex row counts twice.
)

// Level 1. A long vector is cut into pieces for threads, and a piece into chunks, one for each kernel call.
const (
	ShortBytes      = 64 << 10  // of a vector that is not worth cutting, and of the least piece of a longer one
	ChunkBytes      = 256 << 10 // of a contiguous vector in one kernel call
	StridedChunk    = 2 << 10   // elements of a strided one, each of which may miss the cache
	FewVectorPieces = 16        // beyond which the pieces first grow to a whole chunk
	MaxVectorPieces = 256
	PieceUnitBytes  = 1 << 10  // pieces are multiples of this, so that only the last has a tail
	UncachedBytes   = 16 << 20 // two vectors of more are beyond any cache, and take kernels of their own
)

// Level 2.
const (
	PanelElements = 32 << 10          // of A in one kernel call
	SingleCall    = PanelElements / 2 // a matrix of no more elements goes to the kernel whole
	TriangleOrder = 180               // so does a triangle of no more rows
	DiagonalOrder = 64                // of the blocks on the diagonal of a larger triangle
	NarrowBand    = 24                // the most diagonals beside the main one that a solve takes element by element
	BandTurns     = 6                 // so many distant rows of a band take turns, or each would wait for its neighbour's stores

	// A panel of at least this size is read as four distant streams of rows.
	SpreadBytes, SpreadRowBytes, SpreadRows = 64 << 10, 128, 8

	// Aᵀ·x keeps four sums in registers, if A has at least so many rows of at most so many bytes.
	ManyShortRows, ShortRowBytes = 32, 96

	SweepPieceBytes = 128 << 10 // of A, at least, in one thread's piece
	MaxSweepPieces  = 64
	MaxPartials     = 32   // copies of y that the pieces of a transposed product add to
	LeastPartCols   = 2048 // shorter runs of a row would defeat the prefetcher
	LeastPartTerms  = 128  // for each element of a copy of y, so that clearing and adding it costs little
)

// Level 3.
const (
	DepthBytes   = 3 << 10   // of a row of A in one step, so that a strip of A stays in the first-level cache
	BBlockBytes  = 288 << 10 // of B, packed into the second-level cache
	SmallProduct = 512 << 10 // multiply-adds, times the bytes of their type, that are worth neither blocks nor threads

	// A B with rows of StreamedRowBytes or more, which only FewStrips of A use, is read in place. It is taken StreamedDepth
	// rows at a time, so that the hardware can prefetch them all.
	FewStrips, StreamedDepth, StreamedRowBytes = 3, 8, 1 << 10

	// A C with at most Skinny rows or columns may be computed as dot products. That is decided by counting vector
	// instructions: DotCost to finish a dot product, one for each TransposedBytes of B that must be transposed, and TileCost
	// for each of a tile's. Dot products that need a transposed copy must win by DotMargin.
	Skinny                   = 32
	LeastDotVectors          = 4 // in a dot product
	DotCost, TransposedBytes = 4, 16
	TileCost, DotMargin      = 1.1, 0.8
	DotDepthBytes            = 4 << 10 // of a row in one kernel call

	// A product whose C has at most DeepResultBytes is summed in parts of its depth, if it has LeastDeepParts or more. Each has
	// DeepPartBytes of a row of A and DeepPartWork at least, so that adding it to C costs little. Work is multiply-adds
	// times the bytes of their type, and an element that is read counts as ReadWork of those.
	DeepResultBytes, DeepPartBytes = 256 << 10, 2 * DepthBytes
	DeepPartWork, ReadWork         = 8 << 20, 8
	LeastDeepParts, MostDeepParts  = 4, 256

	SmallSquare  = 128 // the most rows of a syr2k that is one whole product plus its transpose
	VectorsBytes = 8   // a B with no longer rows fills so few lanes that trsm and trmm take its columns as vectors
	BaseRows     = 64  // of the largest triangle that trsm and trmm give to the kernel whole
)

// Sparse products with a dense operand. A panel is the columns of that operand that one pass over the sparse one serves.
const (
	CopiedPanel   = 16 // where B's panel is copied, or C's has accumulators
	BorrowedPanel = 64 // where B's is read in place

	// Aᵀ·B cuts A's blocks into parts. Parts that reach different columns run together, in a phase.
	MaxParts          = 256
	BlocksInPart      = 32 // a part starts with a block that nothing has prefetched
	FewParts          = 16 // are worth having even if that makes them shorter
	LeastPartsInPhase = 2
)

// Blocks of rows, for sparse products and chains. The unit of work is one sparse entry. A block's 16-bit places, and the bounds of
// package footprint, rely on these sizes.
const (
	RowWork        = 2        // what a row costs beyond its entries
	BlockWork      = 10 << 10 // two blocks, the current and the prefetched, stay in the second-level cache
	MostSparseRows = BlockWork / RowWork

	// A block of full rows goes on to a multiple of DenseRows, which the dense kernels take together,
	// unless that would pass MostFullEntries.
	DenseRows       = 8
	MostFullEntries = 1 << 16
)

// Passes over such blocks.
const (
	LongRowStep  = 16 << 10 // entries of one row in one kernel call
	SortedLength = 64       // a CSR's longer rows are not grouped by length: their ends are rare enough to mispredict

	// A block of at least this size whose rows form a band runs on the dense band kernels.
	LeastBandRows, LeastBandWidth = 8, 3

	DenseBlockBytes   = 128 << 10 // of a dense X stay in the second-level cache between a block's two products
	MostDenseRows     = 2048
	DenseBytesPerWork = 24
	DenseStep         = 16 << 10 // the most columns of a dense block that are taken at a time

	// Each partition has an accumulator, which costs a pass to clear and one to add. That pays if there is so much work for
	// each of its columns. The second pays sooner, since it brings a second core.
	MostPartitions         = 256
	WorkForEachAccumulator = 16
	WorkForTwoAccumulators = 2

	// A single column is summed in FinePartitions at least, if X has FineColumns or more and FineEntries in each. Its entries
	// then miss the cache, and cost so much that the accumulators hardly count.
	FinePartitions, FineColumns, FineEntries = 16, 32 << 10, 64
)

// Passes over a sparse X whose V and accumulators, the factors, are too large for the cache. Sizes count float64s.
const (
	PanelledFactorBytes = 256 << 10 // larger factors are taken a panel of columns at a time
	CachedFactorBytes   = 8 << 20   // larger ones leave the last cache, so each panel then serves a run of blocks
	MostPanelBytes      = 32 << 20  // a larger panel would not stay in any cache either

	// A panel's row is two cache lines, or one if X has more than WidePanelRows columns.
	WidePanel, NarrowPanel, WidePanelRows = 16, 8, 64 << 10

	// The entries in a run, for each column of X: the least that repays fetching a panel, and enough to hide that.
	LeastRunEntries, AmpleRunEntries = 2, 32
	// The least entries in an average row for which runs pay.
	LeastRunRow = 4

	// A dense X that meets several columns is taken several blocks at a time, since a product of few rows spends its time on
	// copying V. They have TallColumnBytes in each column, unless their rows of X·V would pass TallProductBytes.
	TallColumnBytes, TallProductBytes = 960, 256 << 10
	// Against few columns, longer rows than this are read in place, and only FarRows of them stay in cache between the products.
	FarRowBytes, FarRows = 96 << 10, 16
	MostHeldRows         = 48 // of a packed one, which have to be copied together
)

// XᵀWX.
const (
	GramRows    = 384 // dense rows in one rank-k update
	GramUpdates = 4   // of those in one call, where the rows need no copy

	// A pair of sparse entries costs as much as PairsPerWork pairs of dense ones. So a block with more than
	// 1/√PairsPerWork of its elements is written out in full.
	PairsPerWork = 25

	// A dense X with more columns has one accumulator, and the threads share each update.
	SharedGramColumns = 1024
	// Otherwise it must have this many times the work for each accumulator that a sparse one needs.
	DenseGramThrift = 4
)

// A Krylov basis is cut along its vectors into pieces for threads, and a piece into chunks whose sums are widened to float64.
const BasisChunk, MostBasisPieces = 1024, 64
