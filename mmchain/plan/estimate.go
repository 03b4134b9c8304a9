package plan

import "math"

// EstimateNonZeros estimates the entries of a product, counting one wherever a term falls. It uses the factors' row and
// column counts where it has them, after the MNC estimator (Sommer and others, SIGMOD 2019), and otherwise the average
// case. For two factors with counts it is exact if the left has at most one entry a row, or the right one a column.
// The only error is [ErrInvalid].
func EstimateNonZeros(factors ...Factor) (int64, error) {
	if err := validateFactors(factors); err != nil {
		return 0, err
	}
	e := newEstimator(factors)
	product := e.leaves[0]
	for _, next := range e.leaves[1:] {
		product = e.times(&product, &next)
	}
	return saturate(product.entries), nil
}

func saturate(x float64) int64 {
	if x >= math.MaxInt64 {
		return Unlimited
	}
	return int64(math.Round(x))
}

// sketch is what is known of the pattern of some neighbouring factors' product. Its row counts are taken to be those of
// its first factor, scaled to its own entries, and its column counts those of its last. So it needs no vectors.
type sketch struct {
	rows, cols, entries    float64
	filledRows, filledCols float64
	onePerRow, onePerCol   bool // at most
	first, last            int  // of the factors that are not diagonal, or −1
}

// joint is how a factor's columns meet the rows of the next that is not diagonal. With p and q their shares of the two
// factors' entries, it has Σ p[k]·q[k] and the largest of those terms.
type joint struct{ sum, largest float64 }

type estimator struct {
	leaves []sketch
	joints []joint // by the left factor
}

func newEstimator(factors []Factor) estimator {
	e, previous := estimator{make([]sketch, len(factors)), make([]joint, len(factors))}, -1
	for i := range factors {
		if e.leaves[i] = sketchOf(&factors[i], i); factors[i].Layout == Diagonal {
			continue
		}
		if previous >= 0 {
			_, left := factors[previous].counts()
			right, _ := factors[i].counts()
			e.joints[previous] = jointOf(left, right, e.leaves[previous].entries, e.leaves[i].entries, e.leaves[i].rows)
		}
		previous = i
	}
	return e
}

func sketchOf(f *Factor, index int) sketch {
	rows, cols := f.Dims()
	s := sketch{rows: float64(rows), cols: float64(cols), first: index, last: index}
	switch f.Layout {
	case Diagonal:
		s.entries, s.filledRows, s.filledCols, s.onePerRow, s.onePerCol, s.first, s.last = s.rows, s.rows, s.cols, true, true, -1, -1
	case CSR:
		ofRows, ofCols := f.counts()
		s.entries = float64(f.NonZeros)
		s.filledRows, s.onePerRow = filled(ofRows, s.rows, s.cols, s.entries)
		s.filledCols, s.onePerCol = filled(ofCols, s.cols, s.rows, s.entries)
	default:
		s.entries, s.filledRows, s.filledCols = mul(s.rows, s.cols), s.rows, s.cols
	}
	return s
}

// filled returns how many of some lines have entries, and whether none has more than one.
func filled(counts []int32, lines, length, entries float64) (count float64, onePerLine bool) {
	if counts == nil {
		return min(lines, entries), length <= 1
	}
	n := 0
	for _, c := range counts {
		n += int(min(c, 1))
	}
	return float64(n), float64(n) == entries
}

func jointOf(left, right []int32, leftEntries, rightEntries, depth float64) joint {
	if leftEntries == 0 || rightEntries == 0 {
		return joint{}
	}
	if left == nil || right == nil {
		depth = max(depth, 1)
		return joint{1 / depth, 1 / depth / depth}
	}
	var sum float64
	var largest int64
	for k, count := range left {
		terms := int64(count) * int64(right[k])
		sum, largest = sum+float64(terms), max(largest, terms)
	}
	return joint{sum / leftEntries / rightEntries, float64(largest) / leftEntries / rightEntries}
}

// terms returns the multiplications in a·b, for operands that are not diagonal.
func (e *estimator) terms(a, b *sketch) float64 {
	return mul(mul(e.joints[a.last].sum, a.entries), b.entries)
}

// times lets the terms of a·b fall at random on the rows and columns that can have any. Those of one k, a column times
// a row, never fall on each other, so the largest such set is placed first.
func (e *estimator) times(a, b *sketch) sketch {
	if a.first < 0 {
		return *b
	}
	if b.first < 0 {
		return *a
	}
	cells := mul(a.filledRows, b.filledCols)
	terms, outer := e.terms(a, b), min(cells, mul(mul(e.joints[a.last].largest, a.entries), b.entries))
	entries := min(terms, cells)
	if !a.onePerRow && !b.onePerCol && outer < cells {
		entries = outer - mul(cells-outer, expm1(-max(terms-outer, 0)/cells))
	}
	if a.entries == a.rows*a.cols && b.entries == b.rows*b.cols && a.cols > 0 {
		entries = mul(a.rows, b.cols)
	}
	return sketch{
		rows: a.rows, cols: b.cols, entries: entries, filledRows: min(a.filledRows, entries), filledCols: min(b.filledCols, entries),
		onePerRow: a.onePerRow && b.onePerRow, onePerCol: a.onePerCol && b.onePerCol, first: a.first, last: b.last,
	}
}
