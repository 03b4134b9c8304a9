package plan

import (
	"github.com/ballast/ballast/internal/footprint"
	"github.com/ballast/ballast/internal/timing"
)

// perStep is the nanoseconds that any step costs.
const perStep = 100

// way is one way to compute the product of some neighbouring factors: its last step, the ways to that step's inputs,
// and the time and memory of them all.
type way struct {
	operation   Operation
	layout      Layout
	from, to    int
	pattern     *sketch
	left, right *way // the inputs; a single one is right
	rightFirst  bool
	transposed  bool // only a factor can be

	flops, nanos     float64 // nanos includes the inputs
	bytes, workspace int64
	peak             int64
}

// held returns the bytes that the way leaves alive. A factor is the caller's.
func (w *way) held() int64 {
	if w == nil || w.operation == Given {
		return 0
	}
	return w.bytes
}

func (w *way) entries() float64 {
	if w.layout == Dense {
		return mul(w.pattern.rows, w.pattern.cols)
	}
	return w.pattern.entries
}

func (w *way) sparse() footprint.Sparse {
	s := footprint.Sparse{Rows: saturate(w.pattern.rows), Cols: saturate(w.pattern.cols), Entries: saturate(w.pattern.entries), Transposed: w.transposed}
	if w.transposed {
		s.Rows, s.Cols = s.Cols, s.Rows
	}
	return s
}

// pricer builds the ways of one chain, and works out their costs.
type pricer struct {
	*Chain
	estimator
	size, threads int64
	// The model of time, and the threads that it counts on.
	table       *timing.Table
	timeThreads int64
}

func newPricer(c *Chain) pricer {
	p := pricer{Chain: c, estimator: newEstimator(c.Factors), size: c.Element.bytes(), threads: atLeastOne(c.Threads), table: c.Rates.table(), timeThreads: 1}
	if c.Rates.isCalibrated() {
		p.timeThreads = p.threads
	}
	return p
}

func (p *pricer) shared(nanos float64) float64 { return p.table.Shared(nanos, p.timeThreads) }

func (p *pricer) newWay(operation Operation, layout Layout, from, to int, pattern *sketch) way {
	w := way{operation: operation, layout: layout, from: from, to: to, pattern: pattern}
	switch rows := saturate(pattern.rows); layout {
	case Dense:
		w.bytes = footprint.DenseBytes(rows, saturate(pattern.cols), p.size)
	case CSR:
		w.bytes = footprint.CSRBytes(rows, saturate(pattern.entries), p.size)
	default:
		w.bytes = footprint.DenseBytes(rows, 1, p.size)
	}
	return w
}

func (p *pricer) given(i int) way {
	f := &p.Factors[i]
	w := p.newWay(Given, f.Layout, i, i+1, &p.leaves[i])
	if w.transposed = f.Transposed && f.Layout != Diagonal; f.Layout == CSR {
		w.bytes = footprint.CSRBytes(f.Rows, f.NonZeros, p.size)
	}
	return w
}

// finish attaches a step's inputs, and adds their time and memory to its own. fresh is the bytes that the step allocates.
// Of two inputs, it puts first the one that gives the lower peak.
func (p *pricer) finish(w *way, left, right *way, fresh int64) {
	w.left, w.right = left, right
	w.nanos += perStep + p.table.Allocate(float64(fresh))
	w.peak = footprint.Sum(left.held(), right.held(), fresh, w.workspace)
	switch {
	case left != nil:
		leftFirst, rightFirst := max(left.peak, footprint.Sum(left.held(), right.peak)), max(right.peak, footprint.Sum(right.held(), left.peak))
		w.rightFirst, w.peak = rightFirst < leftFirst, max(w.peak, min(leftFirst, rightFirst))
		w.nanos += left.nanos + right.nanos
	case right != nil:
		w.peak, w.nanos = max(w.peak, right.peak), w.nanos+right.nanos
	}
}

// layoutOf returns the layout of a product. Two sparse operands may also give a dense one.
func layoutOf(a, b Layout) Layout {
	switch {
	case a == Dense || b == Dense:
		return Dense
	case a == CSR || b == CSR:
		return CSR
	}
	return Diagonal
}

func (p *pricer) multiply(a, b *way, layout Layout, pattern *sketch) way {
	w := p.newWay(Multiply, layout, a.from, b.to, pattern)
	fresh := w.bytes
	switch {
	case a.layout == Diagonal || b.layout == Diagonal:
		scaled := a
		if a.layout == Diagonal && (b.layout != Diagonal || b.operation != Given) {
			scaled = b
		}
		w.flops = w.entries()
		if w.nanos = p.table.Read(float64(2 * float64(w.bytes))); scaled.operation == Given {
			w.nanos += p.moving(scaled)
		} else {
			fresh = 0
		}
	case a.layout == Dense && b.layout == Dense:
		w.flops = mul(mul(2, w.entries()), a.pattern.cols)
		w.nanos = p.shared(p.table.Gemm(pattern.rows, pattern.cols, a.pattern.cols, float64(p.size))) + p.table.Read(float64(a.bytes)+float64(b.bytes))
	case b.layout == Dense:
		p.sparseTimesDense(&w, a, b, false)
	case a.layout == Dense:
		p.sparseTimesDense(&w, b, a, true)
	default:
		p.sparseTimesSparse(&w, a, b)
	}
	p.finish(&w, a, b, fresh)
	return w
}

// moving returns the time that a copy in row form takes, beyond that of a plain one.
func (p *pricer) moving(w *way) float64 {
	switch {
	case !w.transposed:
		return 0
	case w.layout == CSR:
		return p.table.TransposeSparse(w.pattern.entries, w.pattern.rows)
	}
	return p.table.Transpose(w.entries())
}

// sparseTimesDense prices sparse × dense. With flipped it prices dense × sparse, which is computed as its transpose.
func (p *pricer) sparseTimesDense(w, sparse, dense *way, flipped bool) {
	s, width := sparse.sparse(), w.pattern.cols
	if flipped {
		s.Transposed, width = !s.Transposed, w.pattern.rows
	}
	byRows := dense.transposed == flipped || width == 1
	w.flops, w.workspace = mul(mul(2, width), s.Entries), s.TimesDense(saturate(width), byRows, p.size, p.threads)
	if w.nanos = p.table.SparseTimesDense(s, saturate(width), p.size, p.timeThreads); !byRows {
		w.nanos += p.table.Transpose(dense.entries())
	}
	if width > 1 && (flipped || s.Transposed) {
		w.nanos += p.table.Transpose(w.entries())
	}
	if sparse.operation != Given { // a factor keeps its row index from one product to the next
		w.nanos += p.table.Index(float64(s.Rows), float64(s.Entries))
	}
}

// sparseTimesSparse needs both operands by rows. Only a dense result can take the left one by columns instead.
func (p *pricer) sparseTimesSparse(w, a, b *way) {
	terms, right, selected := p.terms(a.pattern, b.pattern), b.sparse(), b.bytes
	w.flops, w.workspace, w.nanos = mul(2, terms), right.ByRows(p.size), p.moving(b)
	if w.layout == Dense {
		if a.transposed {
			selected = w.bytes
		}
		w.nanos += p.shared(p.table.SparseIntoDense(terms, a.pattern.entries, float64(selected))) + p.table.Allocate(float64(w.workspace))
		return
	}
	marks := func(threads int64) int64 {
		return footprint.TimesSparse(saturate(b.pattern.rows), saturate(b.pattern.cols), right.Entries, threads)
	}
	copies := footprint.Sum(w.workspace, a.sparse().ByRows(p.size))
	w.nanos += p.moving(a) + p.shared(p.table.SparseProduct(terms, a.pattern.rows, a.pattern.entries, float64(selected))) +
		p.table.Allocate(float64(copies)+float64(marks(1)))
	w.workspace = footprint.Sum(copies, marks(p.threads))
}

func (p *pricer) copy(input *way, layout Layout) way {
	w := p.newWay(Copy, layout, input.from, input.to, input.pattern)
	w.nanos = p.table.Read(float64(input.bytes))
	if layout == input.layout {
		w.nanos += p.moving(input)
	}
	p.finish(&w, nil, input, w.bytes)
	return w
}
