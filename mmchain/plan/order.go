package plan

import (
	"cmp"
	"context"
	"slices"
	"sort"
)

// For each run of factors and each layout, the search under a limit keeps the ways that no other beats in both time and
// peak. It is exact unless there are more than these, when it drops some between the fastest and the smallest.
const (
	mostWays          = 64
	mostWaysIfLong    = 6
	mostFactorsIfMany = 12
)

// Order returns the cheapest way to compute a chain within its memory, by dynamic programming over the runs of factors.
// It chooses the order, the layout of each intermediate, and where to use [Gram] and [OnePass]. The time that it takes
// grows with the cube of the number of factors. The errors are [*NoFitError] and [ErrInvalid].
func Order(c Chain) (Tree, error) { return OrderContext(context.Background(), c) }

// OrderContext is [Order] that gives up when ctx ends, with its error.
func OrderContext(ctx context.Context, c Chain) (Tree, error) {
	if err := c.validate(); err != nil {
		return Tree{}, err
	}
	s := newSearch(&c)
	ways, err := s.run(ctx, 1)
	if err == nil && !c.admits(&ways[0]) {
		keep := mostWays
		if len(c.Factors) > mostFactorsIfMany {
			keep = mostWaysIfLong
		}
		ways, err = s.run(ctx, keep)
	}
	if err != nil {
		return Tree{}, err
	}
	for i := range ways {
		if c.admits(&ways[i]) {
			return s.tree(&ways[i]), nil
		}
	}
	least := ways[len(ways)-1].peak
	if least == Unlimited {
		least = 0
	}
	return Tree{}, &NoFitError{Limit: c.Memory, LeastMemory: least}
}

func (c *Chain) admits(w *way) bool { return w.peak <= c.Memory && w.peak < Unlimited }

// cell is a run of factors. Its ways are by layout, and within each by rising time and falling peak.
type cell struct {
	pattern      sketch
	dense, other []way
}

type search struct {
	pricer
	cells []cell
	keep  int
}

func newSearch(c *Chain) *search {
	n := len(c.Factors)
	s := &search{pricer: newPricer(c), cells: make([]cell, n*(n+1)/2)}
	for from := range n {
		s.cell(from, from+1).pattern = s.leaves[from]
		for to := from + 2; to <= n; to++ {
			s.cell(from, to).pattern = s.times(&s.cell(from, to-1).pattern, &s.leaves[to-1])
		}
	}
	return s
}

func (s *search) cell(from, to int) *cell { return &s.cells[to*(to-1)/2+from] }

// run returns the ways to the result, keeping at most keep of them for each run of factors and layout. With a keep of
// one, that is the fastest.
func (s *search) run(ctx context.Context, keep int) ([]way, error) {
	s.keep = keep
	n := len(s.Factors)
	for length := 1; length <= n; length++ {
		for from := 0; from+length <= n; from++ {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			c := s.cell(from, from+length)
			c.dense, c.other = c.dense[:0], c.other[:0]
			s.eachWay(from, from+length, func(from, to int) [2][]way { return s.cell(from, to).ways() }, func(w way) {
				if w.layout == Dense {
					c.dense = s.add(c.dense, &w)
				} else {
					c.other = s.add(c.other, &w)
				}
			})
		}
	}
	var results []way
	s.eachResult(s.cell(0, n).ways(), func(w way) { results = s.add(results, &w) })
	return results, nil
}

func (c *cell) ways() [2][]way { return [2][]way{c.dense, c.other} }

// eachWay yields every last step for a run of factors, on each of the ways to its inputs.
func (s *search) eachWay(from, to int, waysTo func(from, to int) [2][]way, yield func(way)) {
	pattern := &s.cell(from, to).pattern
	if to == from+1 {
		yield(s.given(from))
		return
	}
	next := s.afterSandwich(from)
	if x := &s.Factors[from]; to == from+2 && x.Layout == Dense && x.isTransposeOf(&s.Factors[from+1]) {
		yield(s.syrk(from, pattern))
	} else if next == to {
		if w, ok := s.gram(from, to, pattern); ok {
			yield(w)
		}
	}
	if next > 0 && next < to {
		vs := waysTo(next, to)[0]
		for i := range vs {
			if w, ok := s.onePass(from, &vs[i], pattern); ok {
				yield(w)
			}
		}
	}
	for middle := from + 1; middle < to; middle++ {
		rights := waysTo(middle, to)
		for _, left := range waysTo(from, middle) {
			for _, right := range rights {
				for pair := range len(left) * len(right) {
					a, b := &left[pair/len(right)], &right[pair%len(right)]
					if yield(s.multiply(a, b, layoutOf(a.layout, b.layout), pattern)); a.layout == CSR && b.layout == CSR {
						yield(s.multiply(a, b, Dense, pattern))
					}
				}
			}
		}
	}
}

// eachResult yields those of the ways to the whole chain that have the result's layout, or can be copied into it.
func (s *search) eachResult(ways [2][]way, yield func(way)) {
	layout := CSR
	if s.DenseResult || slices.ContainsFunc(s.Factors, func(f Factor) bool { return f.Layout == Dense }) {
		layout = Dense
	}
	for _, list := range ways {
		for i := range list {
			switch w := &list[i]; {
			case w.layout == layout && w.operation != Given:
				yield(*w)
			case w.layout != Dense || layout == Dense:
				yield(s.copy(w, layout))
			}
		}
	}
}

// add puts w among the ways, unless one of them is as good in both time and peak.
func (s *search) add(ways []way, w *way) []way {
	if s.keep == 1 {
		if len(ways) == 0 || w.nanos < ways[0].nanos {
			return append(ways[:0], *w)
		}
		return ways
	}
	at := sort.Search(len(ways), func(i int) bool {
		return cmp.Or(cmp.Compare(ways[i].nanos, w.nanos), cmp.Compare(ways[i].peak, w.peak)) > 0
	})
	if at > 0 && ways[at-1].peak <= w.peak {
		return ways
	}
	beaten := at
	for beaten < len(ways) && ways[beaten].peak >= w.peak {
		beaten++
	}
	if ways = slices.Replace(ways, at, beaten, *w); len(ways) > s.keep {
		return slices.Delete(ways, len(ways)/2, len(ways)/2+1)
	}
	return ways
}

func (s *search) tree(root *way) Tree {
	t := Tree{Factors: slices.Clone(s.Factors), PeakBytes: root.peak, Cost: root.nanos / 1e9}
	for i := range t.Factors {
		t.Factors[i].RowCounts, t.Factors[i].ColCounts = nil, nil
	}
	var flops float64
	var step func(w *way) Step
	step = func(w *way) Step {
		flops += w.flops
		made := Step{
			Operation: w.operation, From: w.from, To: w.to, Layout: w.layout, RightFirst: w.rightFirst,
			Rows: saturate(w.pattern.rows), Cols: saturate(w.pattern.cols), NonZeros: saturate(w.entries()),
			Flops: saturate(w.flops), Bytes: w.bytes, Workspace: w.workspace,
		}
		if w.left != nil {
			made.Inputs = []Step{step(w.left), step(w.right)}
		} else if w.right != nil {
			made.Inputs = []Step{step(w.right)}
		}
		return made
	}
	t.Root = step(root)
	t.Flops = saturate(flops)
	return t
}
