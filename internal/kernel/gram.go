package kernel

// Entry is one element of a sparse row, in the form that [AddOuter] takes.
type Entry struct {
	Column int
	Value  float64
}

// AddOuter adds weight·xᵀ·x to the upper triangle of an n×n sum, for a sparse row x whose
// columns rise. It trusts them to be less than n. Each update goes to an address of its own, so there is nothing for
// vectors to gain, and every backend runs this code.
func AddOuter(x []Entry, weight float64, sum []float64, n int) {
	upper := first(sum, n*n)
	if len(x)%2 == 1 {
		row, factor := at(upper, x[0].Column*n), float64(weight*x[0].Value)
		for _, e := range x {
			*at(row, e.Column) += float64(factor * e.Value)
		}
		x = x[1:]
	}
	// Two rows of the sum at a time halve the loops, each of which may end in a mispredicted branch.
	for ; len(x) > 1; x = x[2:] {
		row, factor := at(upper, x[0].Column*n), float64(weight*x[0].Value)
		next, nextFactor := at(upper, x[1].Column*n), float64(weight*x[1].Value)
		*at(row, x[0].Column) += float64(factor * x[0].Value)
		for _, e := range x[1:] {
			*at(row, e.Column) += float64(factor * e.Value)
			*at(next, e.Column) += float64(nextFactor * e.Value)
		}
	}
}
