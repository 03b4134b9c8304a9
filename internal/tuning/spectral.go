package tuning

// The sizes of the eigenvalue and singular value routines. Like those in order.go, they decide the order of sums.

// A reduction passes over the matrix once for each reflector.
const (
	ReductionStripBytes = 4 << 10   // of a row at a time, so that the vectors beside it stay in the first-level cache
	ReductionBandBytes  = 192 << 10 // of rows that a bidiagonal reduction reads again, from the second-level cache
	ReductionPieceBytes = 512 << 10 // for each thread's copy of a product. There are two from half of that.
	MostReductionPieces = 64
)

// RootsInPiece is how many roots of a secular equation a thread takes at a time.
const RootsInPiece = 48

// ConquerLeaf returns the most rows that are solved by QR iteration.
func ConquerLeaf(isBidiagonal bool) int {
	if isBidiagonal {
		return 24
	}
	return 32
}

// VectorsInPiece returns how many of so many vectors a thread makes at a time. Each piece packs all the old vectors.
func VectorsInPiece(count int) int { return min(max(count/2+6, 96), 288) }

// ReducesFirst reports whether the SVD of a tall m×n matrix starts with QR.
func ReducesFirst(m, n int) bool { return m > n+n/2+16 }

// The general eigenproblem.
const (
	HessenbergPanel = 64
	SmallSchur      = 90 // a block of no more rows takes one bulge at a time
	EnoughDeflation = 14 // the percentage of a window that is worth another try before a sweep

	ChainBulges, ChainSteps = 16, 32
	ChainStripBytes         = 512 // of a row, so that the rows of one bulge's steps stay in the first-level cache

	EigenvectorBand, SubstitutedRows = 144, 24
)

// SchurShifts returns the shifts in one sweep of a block, and the rows in the window that finds them.
func SchurShifts(order int) (shifts, window int) {
	shifts = min(max(order/12, 10), 64) &^ 1
	return shifts, shifts + shifts/2
}
