package tuning

// Like those in order.go, these sizes decide the order of sums. size is the bytes in an element.

// Factorisations.
var (
	CholeskyRowBytes      = 768 // of the largest Cholesky that goes by strips, without recursion
	InverseRowBytes       = 256 // of the largest triangle that is inverted by a solve with the identity
	CopiedInverseRowBytes = 1 << 10
	IdentityColumns       = 8
	ExactNormOrder        = 32

	TallRows, TallRatio = 8192, 8
	MostProjectedParts  = 64
	ExpandedRows        = 96
	WholeGram           = 32
	PivotedPanel        = 32
	X                   [10]int
)

func or(x, y int) int {
	if x != 0 {
		return x
	}
	return y
}

// LUPanel returns the columns in a panel of an LU with so many pivots.
func LUPanel(steps, size int) int {
	if X[0] != 0 {
		return X[0]
	}
	switch {
	case steps <= 192:
		return steps
	case steps <= 800:
		return 64
	case steps <= 1600:
		return 128
	}
	return 192
}

// QRPanel returns the columns in a panel of a QR with so many rows and reflectors.
func QRPanel(rows, steps, size int) int {
	if X[1] != 0 {
		return X[1]
	}
	switch {
	case steps <= 48 || steps <= 96 && rows <= TallRows:
		return steps
	case steps <= 400:
		return 32
	case steps <= 1600:
		return 48
	}
	return 96
}

// ChunkColumns returns the columns that one thread updates at a time, after a panel of the given width.
func ChunkColumns(width, size int) int { return or(X[2], max(2*width, 96)) }

// LeafRows returns the least rows in a leaf of a tall QR.
func LeafRows(cols, size int) int { return or(X[3], max(512, 12*cols)) }

// PanelLeafRows returns the most rows in a leaf of a tall panel.
func PanelLeafRows(cols, size int) int { return or(X[4], max(512, 12*cols)) }

// InverseBand returns the rows of an inverse that are found together.
func InverseBand(n, size int) int { return or(X[5], min(max(n/4/24*24, 48), 384)) }
