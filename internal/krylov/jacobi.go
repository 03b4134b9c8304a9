package krylov

import "slices"

// ClipDiagonal turns the diagonal of XᵀWX, for an X with so many rows, into a preconditioner for XᵀWX + λI. spare is as long.
//
// To scale every column to one length removes the effect of their units. But a wide X has a null space, on which the matrix is
// exactly λI, and conjugate gradients deal with that in one step unless the scales spread it out. So a wide X has only those columns
// scaled that are far longer than the others. Those are too few to depend on each other.
func ClipDiagonal(diagonal, spare []float64, rows int64, lambda float64) {
	used := spare[:0]
	for _, d := range diagonal {
		if d > 0 {
			used = append(used, d)
		}
	}
	floor := 0.0
	if int64(len(used)) > rows {
		// The longest columns, to this share of the rows, are well conditioned together. Far is a ratio of squared lengths.
		const share, far = 0.8, 10
		slices.Sort(used)
		floor = float64(far * used[len(used)-1-int(share*float64(rows))])
	}
	for j, d := range diagonal {
		diagonal[j] = max(d, floor) + lambda
	}
}
