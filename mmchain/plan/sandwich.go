package plan

import "math"

// These are the steps of a general product in which a factor meets its own transpose.

// syrk returns the way for factor i, which is dense, times its transpose.
func (p *pricer) syrk(i int, pattern *sketch) way {
	w, x := p.newWay(Gram, Dense, i, i+2, pattern), &p.leaves[i]
	w.flops = mul(x.entries, x.rows+1)
	w.nanos = p.shared(p.table.Syrk(x.rows, x.cols, float64(p.size))) + p.table.Read(mul(x.entries, p.size)) + p.table.Transpose(float64(w.entries()/2))
	p.finish(&w, nil, nil, w.bytes)
	return w
}

// afterSandwich returns the place that follows Xᵀ·X or Xᵀ·D·X from i on, or zero if there is no such thing.
func (p *pricer) afterSandwich(i int) int {
	next := i + 1
	if next < len(p.Factors) && p.Factors[next].Layout == Diagonal {
		next++
	}
	if x := &p.Factors[i]; next < len(p.Factors) && x.Layout != Diagonal && x.Transposed && x.isTransposeOf(&p.Factors[next]) {
		return next + 1
	}
	return 0
}

// gram returns the way that computes such a run of factors, as a dense matrix, in one pass.
func (p *pricer) gram(from, to int, pattern *sketch) (way, bool) {
	w := p.newWay(Gram, Dense, from, to, pattern)
	ok := p.operate(&w, Problem{Gram: true}, nil)
	return w, ok
}

// onePass returns the way that computes Xᵀ·X·v or Xᵀ·D·X·v in one pass, where Xᵀ is factor i. v must be dense and not
// transposed.
func (p *pricer) onePass(i int, v *way, pattern *sketch) (w way, ok bool) {
	width := v.pattern.cols
	if v.layout != Dense || v.transposed || width < 1 || width > math.MaxInt32 {
		return w, false
	}
	w = p.newWay(OnePass, Dense, i, v.to, pattern)
	ok = p.operate(&w, Problem{RightColumns: int(width)}, v)
	return w, ok
}

// operate completes a step that builds an operator on the run's first factor, and makes one pass. It prices that as Choose
// would. The workspace leaves out the operator's panels, which it takes only if the product has the memory to spare.
func (p *pricer) operate(w *way, problem Problem, input *way) (fits bool) {
	x := &p.Factors[w.from]
	if x.Layout == CSR && x.Cols > math.MaxInt32 {
		return false
	}
	problem.X = Shape{Rows: x.Rows, Cols: x.Cols, NonZeros: saturate(p.leaves[w.from].entries), Element: p.Element}
	problem.Source, problem.Threads, problem.Limits.Memory, problem.Rates.Timings = x.Layout, p.Threads, Unlimited, p.Rates.Timings
	s := newShare(&problem, Candidate{Method: Fused, Layout: x.Layout, Strategy: InMemory}, 1)
	m := s.overhead()
	if m.total() == Unlimited {
		return false
	}
	s.Threads, s.room = int(p.timeThreads), Unlimited
	build, pass := s.seconds(0)
	w.flops, w.workspace, w.nanos = float64(s.pass(0).Flops), m.total()-m.ColumnVectors, mul(build+pass, 1e9)
	p.finish(w, nil, input, w.bytes)
	return true
}
