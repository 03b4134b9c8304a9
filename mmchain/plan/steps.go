package plan

import (
	"math"

	"github.com/ballast/ballast/internal/footprint"
)

// Nanoseconds on one core, in float64. Only their proportions matter.
const (
	perStep          = 100
	perOperator      = 25_000
	perFlop          = 0.02
	perByteRead      = 0.035
	perNewByte       = 0.12 // of memory that was never touched
	perElementMoved  = 1.2  // across the rows of a dense matrix
	perEntry         = 0.9  // of a sparse matrix, against a dense one
	perEntryColumn   = 0.25
	perEntryMiss     = 2 // if the dense rows that it selects are beyond the cache
	perEntryIndexed  = 0.6
	perEntryMoved    = 10
	perSparseTerm    = 12
	perSparseToDense = 1.5
	perRowSelected   = 10
	perRowMissed     = 40
	cacheBytes       = 8 << 20
	gemmLanes        = 8
)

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
}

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
func (w *way) finish(left, right *way, fresh int64) {
	w.left, w.right = left, right
	w.nanos += perStep + mul(perNewByte, fresh)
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
		if w.nanos = mul(2*perByteRead, w.bytes); scaled.operation == Given {
			w.nanos += moving(scaled)
		} else {
			fresh = 0
		}
	case a.layout == Dense && b.layout == Dense:
		w.flops = mul(mul(2, w.entries()), a.pattern.cols)
		w.nanos = p.gemmNanos(w.flops, pattern.cols) + mul(perByteRead, float64(a.bytes)+float64(b.bytes))
	case b.layout == Dense:
		p.sparseTimesDense(&w, a, b, false)
	case a.layout == Dense:
		p.sparseTimesDense(&w, b, a, true)
	default:
		p.sparseTimesSparse(&w, a, b)
	}
	w.finish(a, b, fresh)
	return w
}

// moving returns the time that a copy in row form takes, beyond that of a plain one.
func moving(w *way) float64 {
	switch {
	case !w.transposed:
		return 0
	case w.layout == CSR:
		return mul(perEntryMoved, w.pattern.entries+mul(0.25, w.pattern.rows))
	}
	return mul(perElementMoved, w.entries())
}

// gemmNanos counts the lanes that a narrow result wastes.
func (p *pricer) gemmNanos(flops, cols float64) float64 {
	if cols > gemmLanes {
		flops = mul(flops, math.Ceil(cols/gemmLanes)*gemmLanes/cols)
	}
	return mul(mul(perFlop, flops), mul(1.0/8, p.size)) // float32 takes half the time
}

func (p *pricer) sparseNanos(s footprint.Sparse, width float64) float64 {
	each := perEntry + mul(perEntryColumn, width)
	if float64(s.Cols)*min(width, 16)*float64(p.size) > cacheBytes {
		each = mul(perEntryMiss, each)
	}
	return mul(each, footprint.SparseWork(s.Rows, s.Entries))
}

// sparseTimesDense prices sparse × dense. With flipped it prices dense × sparse, which is computed as its transpose.
func (p *pricer) sparseTimesDense(w, sparse, dense *way, flipped bool) {
	s, width := sparse.sparse(), w.pattern.cols
	if flipped {
		s.Transposed, width = !s.Transposed, w.pattern.rows
	}
	byRows := dense.transposed == flipped || width == 1
	w.flops, w.workspace = mul(mul(2, width), s.Entries), s.TimesDense(saturate(width), byRows, p.size, p.threads)
	w.nanos = p.sparseNanos(s, width) + mul(perByteRead, dense.bytes)
	if !byRows {
		w.nanos += mul(perElementMoved, dense.entries())
	}
	if width > 1 && (flipped || s.Transposed) {
		w.nanos += mul(perElementMoved, w.entries())
	}
	if sparse.operation != Given { // a factor keeps its row index from one product to the next
		w.nanos += mul(perEntryIndexed, footprint.SparseWork(s.Rows, s.Entries))
	}
}

// sparseTimesSparse needs both operands by rows. Only a dense result can take the left one by columns instead.
func (p *pricer) sparseTimesSparse(w, a, b *way) {
	terms, right, selected := p.terms(a.pattern, b.pattern), b.sparse(), b.bytes
	w.flops, w.workspace, w.nanos = mul(2, terms), right.ByRows(p.size), moving(b)
	if w.layout == Dense {
		if w.nanos += mul(perSparseToDense, terms); a.transposed {
			selected = w.bytes
		}
	} else {
		marks := footprint.TimesSparse(saturate(b.pattern.rows), saturate(b.pattern.cols), right.Entries, 1)
		w.workspace = footprint.Sum(w.workspace, a.sparse().ByRows(p.size))
		w.nanos += moving(a) + mul(perSparseTerm, terms) + mul(perRowSelected, a.pattern.rows) + mul(perNewByte, marks)
	}
	w.nanos += mul(perNewByte, w.workspace) + mul(perRowSelected, a.pattern.entries)
	if selected > cacheBytes {
		w.nanos += mul(perRowMissed, a.pattern.entries)
	}
	if w.layout == CSR {
		w.workspace = footprint.Sum(w.workspace, footprint.TimesSparse(saturate(b.pattern.rows), saturate(b.pattern.cols), right.Entries, p.threads))
	}
}

// gram returns the way for factors i and i+1, if they allow it.
func (p *pricer) gram(i int, pattern *sketch) (w way, ok bool) {
	if x := &p.Factors[i]; x.Layout != Dense || !x.isTransposeOf(&p.Factors[i+1]) {
		return w, false
	}
	w = p.newWay(Gram, Dense, i, i+2, pattern)
	x := &p.leaves[i]
	w.flops = mul(x.entries, x.rows+1)
	w.nanos = p.gemmNanos(mul(x.entries, x.rows+3*gemmLanes), x.rows) + mul(perByteRead, mul(x.entries, p.size)) + mul(perElementMoved/2, w.entries())
	w.finish(nil, nil, w.bytes)
	return w, true
}

// afterSandwich returns the factor that follows Xᵀ·X or Xᵀ·D·X from i on, or zero if there is no such thing.
func (p *pricer) afterSandwich(i int) int {
	next := i + 1
	if next < len(p.Factors) && p.Factors[next].Layout == Diagonal {
		next++
	}
	if x := &p.Factors[i]; next+1 < len(p.Factors) && x.Layout != Diagonal && x.Transposed && x.isTransposeOf(&p.Factors[next]) {
		return next + 1
	}
	return 0
}

// onePass returns the way that computes Xᵀ·X·v or Xᵀ·D·X·v in one pass, where Xᵀ is factor i. v must be dense and not
// transposed.
func (p *pricer) onePass(i int, v *way, pattern *sketch) (w way, ok bool) {
	x, width := &p.Factors[i], v.pattern.cols
	if v.layout != Dense || v.transposed || width < 1 || width > math.MaxInt32 {
		return w, false
	}
	problem := Problem{
		X: Shape{Rows: x.Rows, Cols: x.Cols, NonZeros: saturate(p.leaves[i].entries), Element: p.Element}, Source: x.Layout,
		RightColumns: int(width), Threads: p.Threads, Limits: Limits{Memory: Unlimited},
	}
	operator, err := Price(problem, Candidate{Method: Fused, Layout: x.Layout, Strategy: InMemory})
	if err != nil {
		return w, false
	}
	w = p.newWay(OnePass, Dense, i, v.to, pattern)
	entries := p.leaves[i].entries
	w.flops, w.workspace = mul(mul(4, entries), width), operator.PeakBytes-operator.SourceBytes-operator.Memory.ColumnVectors
	w.nanos = perOperator + mul(3*perElementMoved, w.entries())
	if x.Layout == Dense {
		w.nanos += mul(1.2, p.gemmNanos(w.flops, width)) + mul(perByteRead, mul(entries, p.size))
	} else {
		s := footprint.Sparse{Rows: x.Rows, Cols: x.Cols, Entries: x.NonZeros}
		w.nanos += mul(1.3, p.sparseNanos(s, width)) + mul(perEntryIndexed, footprint.SparseWork(s.Rows, s.Entries))
	}
	w.finish(nil, v, w.bytes)
	return w, true
}

func (p *pricer) copy(input *way, layout Layout) way {
	w := p.newWay(Copy, layout, input.from, input.to, input.pattern)
	w.nanos = mul(perByteRead, input.bytes)
	if layout == input.layout {
		w.nanos += moving(input)
	}
	w.finish(nil, input, w.bytes)
	return w
}
