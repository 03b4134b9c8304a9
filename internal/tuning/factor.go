package tuning

// The sizes of the factorisations. Like those in order.go, they decide the order of sums.

// A matrix within these bounds is factorised whole, by one slab kernel.
const (
	SlabBytes           = 96 << 10
	LUSlabColumns       = 56
	CholeskySlabColumns = 64
	QRSlabColumns       = 104
)

// QR and LQ.
const (
	LookAheadColumns   = 128 // a QR with more overlaps each panel with the update before it
	LQBaseRows         = 4   // are factorised by level 1 kernels, and stay in the first-level cache
	MostThinReflectors = 256 // of a leaf are applied as one block, where that skips zeros
	PivotedPanel       = 32
	WholeGram          = 32 // the most reflectors for which all of VᴴV is quicker than one triangle

	// A matrix with over TallRows rows, and TallRatio times as many as its columns, is shared out by rows.
	TallRows, TallRatio = 8192, 8
	MostProjectedParts  = 64
	ExpandedRows        = 96 // of a tall panel's leaf are rewritten at a time
)

// Inverses and norms.
const (
	InverseRowBytes       = 256     // of the largest triangle that is inverted by a solve with the identity
	CopiedInverseRowBytes = 2 << 10 // of the largest LU that is inverted in that way, in a copy
	IdentityColumns       = 8       // of the identity in one such solve, at least

	// Up to this order, the inverse from a Cholesky factor is a general product, in bands of so many rows.
	WholeInverseOrder, WholeInverseRows = 64, 12

	ExactNormOrder = 32 // a larger matrix's norm is estimated from its factors
)

// A wider panel makes the products that apply it faster, and has more work of its own, which only one thread does.

// LUPanel returns the columns in a panel of an LU with so many pivots.
func LUPanel(steps int) int {
	switch {
	case steps <= 384:
		return steps
	case steps <= 700:
		return 96
	case steps <= 1500:
		return 128
	}
	return 192
}

// QRPanel returns the columns in a panel of a QR with so many rows and reflectors.
func QRPanel(rows, steps int) int {
	switch {
	case steps <= 32:
		return steps
	case steps <= 100 && rows > TallRows:
		return 24
	case steps <= 500:
		return 32
	case steps <= 800:
		return 48
	case steps <= 1600:
		return 64
	}
	return 96
}

// LQPanel returns the rows in a panel of an LQ with so many reflectors.
func LQPanel(steps int) int {
	switch {
	case steps <= 32:
		return 8
	case steps <= 100:
		return 16
	case steps <= 500:
		return 32
	}
	return 64
}

// LeafRows returns the usual rows in a leaf of a tall QR, and the least for which it has two. The stack of their Rs adds
// about a sixteenth to the work.
func LeafRows(cols int) int { return max(2048, 16*cols) }

// PanelLeafRows returns the most rows in a leaf of a tall panel.
func PanelLeafRows(cols int) int { return max(768, 12*cols) }

// InverseBand returns the columns of an inverse of order n that are found together.
func InverseBand(n int) int { return min(max(n/4/24*24, 48), 384) }
