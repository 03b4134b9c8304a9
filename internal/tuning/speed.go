package tuning

// No constant in this file changes any bit of a result.

// Threads. Times are in nanoseconds of one thread's work.
const (
	LeastShare   = 2_500             // pays for handing work to a helper that is already spinning
	CrowdedShare = 2_000_000         // pays for cutting off a piece for a helper that another job has engaged
	WakingWork   = 200_000           // pays for starting a helper
	YieldNanos   = 20_000            // between a helper's yields to the rest of the process
	WaitPolls    = 20_000 / pollCost // by a caller for its helpers' last pieces, before it sleeps

	// An idle helper polls in rounds, yielding between them, and then exits. The bound is a count, because the clock
	// stands still in a synctest bubble. It comes to a few hundred microseconds.
	IdleRounds, PollsPerRound = 200, 2000 / pollCost
	LeastIdleRounds           = 8 // when there are many helpers, whose rounds are longer

	// A job runs on copies of its operands on the stack if it takes at least CopyShare times as long as the copying.
	CopyShare          = 4
	NanosPerByteCopied = 0.06 // in and out again, with the trip to a helper's cache
)

// Levels 1 and 2.
const (
	NanosPerByte = 0.02    // to stream an operand from cache
	SearchLength = 1 << 10 // the most elements in which Iamax looks for the index without narrowing the range first
	ShortVector  = 64      // the most elements of a strided x that a small call copies to its stack
)

// Level 3.
const (
	NanosPerByteProduct = 0.005     // the time of one multiply-add, for each byte of its real type
	YieldingProduct     = 40 << 20  // multiply-adds, times the bytes of their type, between yields: about 200 µs
	PollingProduct      = 2 << 20   // the same, from which a product lets the network be polled, as it may be one of many in a piece
	WideBlockBytes      = 432 << 10 // of a packed block of B on Intel's cores, which need long runs of a row of C
	BlockRows           = 1024      // of A and C that share one packing of B
	UnpackedBytes       = 32 << 10  // an operand that spans no more stays in cache as it is, whatever its stride
	StreamedBytes       = 6 << 10   // of a row of a B that is read in place, at a time
	DotBlockRows        = 256       // of A that share each part of B, in a product by dot products

	// C is cut into up to PiecesEach pieces for each thread, while they keep FreeRows and FreeCols, which cost no speed.
	PiecesEach, FreeRows, FreeCols = 8, 512, 128

	// A team of more than two packs its operands together, if its threads would otherwise spend so much of their time on packing
	// what another has. It then has TeamBytes of each operand for each thread.
	MostRepacking, NanosPerBytePacked = 0.02, 0.06
	TeamBytes                         = 128 << 10

	// trsm and trmm take B in independent panels of columns.
	PanelRowBytes  = 4 << 10 // of a row of a panel, at most
	LeastPanelCols = 32
	InPlaceRows    = 128 // of B, from which a right-hand A multiplies them where they are
	SharedOrder    = 256 // if the panels are too few, threads share the products of a larger triangle, and the columns of a smaller
	BaseTiles      = 2   // of a panel in one kernel call, which stay in the first-level cache
)

// Factorisations.
const (
	LeastSharedStep = 40_000  // nanoseconds of one call within a factorisation that pay for helpers
	CopiedRowBytes  = 2 << 10 // a matrix with longer rows is copied by the runtime, a row at a time
	FewElements     = 16      // are tested for NaN in Go, sooner than a kernel could be called
	PaddedRows      = 256     // a matrix with more rows is not padded by more than a quarter
	StreamedColumns = 32      // to read a row of a tall matrix costs about as much as to multiply it by so many columns
	NanosPerGather  = 0.5     // to move an element within its row
)

// Eigenvalues and singular values. Times are in nanoseconds.
const (
	NanosPerByteReduced  = 0.02
	LeastSharedReduction = 10_000 // for one pass. Its rows stay in the helper's cache for the next.
	NanosPerConqueredRow = 800
	NanosPerRootTerm     = 1.6 // for each pole, in the search for one root
	TermsPerRoot         = 120 // are worth as much as the rest of that search
)

// Sparse matrices. Times are in nanoseconds.
const (
	NanosPerEntry      = 1.5 // in a loop of plain Go
	NanosPerTerm       = 4   // of a sparse × sparse product
	NanosPerComparison = 4   // in a sparse sum
	NanosPerMerge      = 0.3 // to add one element of one thread's copy of the result
	NanosPerWork       = 0.8 // that two products with a vector spend on one entry

	NanosPerEntryMeasured, NanosPerEntryEncoded = 1, 4 // the two steps of packing
	NanosPerEntrySorted                         = 15   // from triplets into rows
	NanosPerByteParsed                          = 3    // of a text file

	ColumnsPerEntry = 4         // the most for which a table with an element for each column is worth having
	CachedColumns   = 1 << 17   // a block that reaches across more prefetches the vector's elements
	PairedEntries   = 2         // for each column of so wide an X, in a partition, repay a copy of v beside the accumulator
	NearFactorBytes = 192 << 10 // and one that selects from a larger matrix prefetches its rows

	// Threads that share one accumulator each sort BinnedBlocks at a time, and own OwnersEach of the bins.
	BinnedBlocks           = 4
	OwnersEach, MostOwners = 2, 256
	// A product with no plan for its memory takes at most so much for each thread's bins, or for its layer.
	BinnedBytes, LayerBytes = 768 << 10, 2 << 20

	MaxSparsePieces = 256  // enough for the pool to even out what an estimate of the work misses
	PanelsEach      = 4    // for each thread, from which on threads take whole panels
	MergeElements   = 4096 // of the result of Aᵀ·B are finished at a time, in cache
	DenseRun        = 512  // elements of y in one piece of a dense × sparse vector, which stay in the first-level cache

	// A sparse sum looks for the same pattern in SameRows at a time, and for a common column in a table of MarkedColumns bytes.
	SameRows, MarkedColumns = 64, 16 << 10

	// Sparse × sparse lists up to so many of a row's terms at a time.
	ListedTerms = 4096

	// Sparse × sparse prefetches the rows of B that the next RowsAhead entries of A select, at most MostFetched at a time.
	// It takes a selection that spans fewer than NearbyRows to be in cache already.
	RowsAhead, MostFetched, NearbyRows = 32, 1024, 1024
	// It computes a run of at least LeastRun shifted rows a term at a time, up to RunEntries of C, which stay in cache.
	LeastRun, RunEntries = 4, 2048
)

// ChunkColumns returns the columns of an LU or a QR that one thread updates at a time, after a panel of the given width.
func ChunkColumns(width int) int { return max(2*width, 64) }

// LeastChunkColumns is the fewest of those, when there are many threads.
const LeastChunkColumns = 32

// BinningCost returns how many threads it takes to gain by sharing an accumulator of so many bytes. Sorting an entry into a bin costs the same
// for any, so it counts for less where the entry would miss the cache anyway.
func BinningCost(bytes int64) int64 {
	switch {
	case bytes < 8<<20:
		return 5
	case bytes < 64<<20:
		return 4
	}
	return 2
}
