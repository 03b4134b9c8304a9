package bench

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/ballast/ballast/backend"
	"github.com/ballast/ballast/bench/internal/cases"
	"github.com/ballast/ballast/bench/internal/must"
	"github.com/ballast/ballast/bench/internal/python"
	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/mmchain"
	"github.com/ballast/ballast/mmchain/plan"
)

// orderLimit is a memory limit that rules out the orders of multiplication with huge intermediate results.
const orderLimit = 1 << 30

// term is an operand for Ballast, for Python and, if it is dense, for gonum.
type term struct {
	mmchain.Operand[float64]
	code  string
	gonum mat.Matrix
}

func (t term) t() term {
	if t.Operand, t.code = t.T(), t.code+".T"; t.gonum != nil {
		t.gonum = t.gonum.T()
	}
	return t
}

type terms struct{ *cases.Trial }

func (m terms) dense(name string, rows, cols int) term {
	x := blas.Matrix[float64]{Rows: rows, Cols: cols, Stride: cols, Data: cases.Random[float64](m.Trial, rows*cols)}
	python.Send(m.Python, name, x.Data)
	m.Python.Run("%s = %[1]s.reshape(-1, %d)", name, cols)
	return term{mmchain.Dense(x).Named(name), name, sparse.ToMat(x)}
}

func (m terms) diagonal(name string, n int) term {
	d := cases.Random[float64](m.Trial, n)
	python.Send(m.Python, name, d)
	m.Python.Run("%s = scipy.sparse.diags_array(%[1]s, format='csr')", name)
	return term{mmchain.Diagonal(d).Named(name), name, nil}
}

func (m terms) sparse(name string, p cases.Pattern, rows, cols int) term {
	return term{mmchain.Sparse(cases.RandomCSR[float64](m.Trial, name, p, rows, cols)).Named(name), name, nil}
}

var productChains = []struct {
	name  string
	terms func(m terms) []term
}{
	{"two-hop-from-seeds", func(m terms) []term {
		a := m.sparse("A", cases.PowerLaw, 200_000, 200_000)
		return []term{m.sparse("S", cases.Selection, 5000, 200_000), a, a}
	}},
	{"two-hop-of-features", func(m terms) []term {
		a := m.sparse("A", cases.Uniform, 100_000, 100_000)
		return []term{a, a, m.dense("H", 100_000, 64), m.dense("W", 64, 16)}
	}},
	{"submatrix-of-two-hops", func(m terms) []term {
		a := m.sparse("A", cases.Uniform, 100_000, 100_000)
		return []term{m.sparse("P", cases.Selection, 20_000, 100_000), a, a, m.sparse("Q", cases.Selection, 500, 100_000).t()}
	}},
	{"sparse-normal-equations", func(m terms) []term {
		a := m.sparse("A", cases.Uniform, 300_000, 2000)
		return []term{a.t(), m.diagonal("D", 300_000), a, m.dense("B", 2000, 50), m.dense("v", 50, 1)}
	}},
	{"sparse-hessian-of-many", func(m terms) []term {
		a := m.sparse("A", cases.Uniform, 200_000, 300)
		return []term{a.t(), m.diagonal("D", 200_000), a, m.dense("V", 300, 200)}
	}},
	{"galerkin", func(m terms) []term {
		p := m.sparse("P", cases.Selection, 200_000, 2000)
		return []term{p.t(), m.sparse("A", cases.Stencil, 200_000, 200_000), p}
	}},
	{"dense-normal-equations", func(m terms) []term {
		x := m.dense("X", 50_000, 300)
		return []term{x.t(), x, m.dense("v", 300, 1)}
	}},
	{"dense-gram", func(m terms) []term {
		x := m.dense("X", 10_000, 300)
		return []term{x.t(), x, m.dense("B", 300, 400)}
	}},
	{"weighted-gram", func(m terms) []term {
		x := m.dense("X", 100_000, 200)
		return []term{x.t(), m.diagonal("D", 100_000), x}
	}},
	{"low-rank-update", func(m terms) []term {
		return []term{m.dense("U", 3000, 30), m.dense("C", 30, 30), m.dense("V", 3000, 30).t(), m.dense("B", 3000, 500)}
	}},
	{"dense-mixed", func(m terms) []term {
		return []term{m.dense("A", 600, 700), m.dense("B", 700, 300), m.dense("C", 300, 100), m.dense("D", 100, 200), m.dense("E", 200, 500)}
	}},
	{"dense-tiny", func(m terms) []term {
		return []term{m.dense("A", 8, 30), m.dense("B", 30, 5), m.dense("C", 5, 20), m.dense("D", 20, 10)}
	}},
}

// everyOrder lists every bracketing of some factors, with each layout that an intermediate may have.
func everyOrder(factors []plan.Factor, from, to int) (all []plan.Step) {
	if to == from+1 {
		return []plan.Step{{Operation: plan.Given, From: from, To: to, Layout: factors[from].Layout}}
	}
	all = append(all, plan.Step{Operation: plan.Gram, From: from, To: to, Layout: plan.Dense})
	for middle := from + 1; middle < to; middle++ {
		for _, b := range everyOrder(factors, middle, to) {
			all = append(all, plan.Step{Operation: plan.OnePass, From: from, To: to, Layout: plan.Dense, Inputs: []plan.Step{b}})
			for _, a := range everyOrder(factors, from, middle) {
				for _, layout := range []plan.Layout{plan.Dense, plan.CSR} {
					all = append(all, plan.Step{Operation: plan.Multiply, From: from, To: to, Layout: layout, Inputs: []plan.Step{a, b}})
				}
			}
		}
	}
	return all // Evaluate refuses those that are impossible
}

func spell(t plan.Tree, s plan.Step) string {
	if s.Operation == plan.Given {
		return t.Name(&s)
	}
	parts := []string{fmt.Sprintf("%.1s%.1s", s.Operation, s.Layout)}
	for _, input := range s.Inputs {
		parts = append(parts, spell(t, input))
	}
	return "(" + strings.Join(parts, " ") + ")"
}

// fastest runs the calls in turn, and returns each one's best time in seconds. It stops repeating a call that is much
// slower than calls[0].
func fastest(rounds int, calls ...func()) []float64 {
	best := slices.Repeat([]float64{math.Inf(1)}, len(calls))
	for round := range rounds {
		for i, call := range calls {
			for start := time.Now(); round < 2 && (round == 0 || best[i] < 5*best[0]) || best[i] < 2*best[0]; {
				before := time.Now()
				call()
				if best[i] = min(best[i], time.Since(before).Seconds()); time.Since(start) > time.Millisecond {
					break
				}
			}
		}
	}
	return best
}

// On one thread, it reports the chosen order's time over the fastest order's, and each peer's time over that of
// Product, planning included. mat.Product runs on Ballast's BLAS.
func BenchmarkProduct(b *testing.B) {
	py := startPython(b)
	blas.Install()
	backend.SetThreads(1)
	defer backend.SetThreads(cores)
	for _, chain := range productChains {
		b.Run(chain.name, func(b *testing.B) {
			var operands []mmchain.Operand[float64]
			var code []string
			var matrices []mat.Matrix
			for _, t := range chain.terms(terms{trial(b, cases.Peer{Python: py})}) {
				operands, code, matrices = append(operands, t.Operand), append(code, t.code), append(matrices, t.gonum)
			}
			chosen := must.Get(mmchain.PlanProduct(operands))
			orders, calls := possibleOrders(b, chosen, operands)
			whole := func() { must.Get(mmchain.Product(b.Context(), operands)) }
			for b.Loop() {
				whole()
			}
			times := fastest(2+*rounds, calls...)
			best := slices.Index(times, slices.Min(times))
			b.Logf("of %d orders, chose %s for %.3g s: %.3g s; fastest %s: %.3g s",
				len(orders), spell(chosen, chosen.Root), chosen.Cost, times[0], spell(chosen, orders[best]), times[best])
			b.ReportMetric(times[0]/times[best], "chosen/fastest")
			times = fastest(2+*rounds, whole, func() { must.Get(mmchain.PlanProduct(operands)) })
			b.ReportMetric(1e6*times[1], "planning-µs")
			if !slices.Contains(matrices, nil) {
				times = fastest(2+*rounds, whole, func() { new(mat.Dense).Product(matrices...) })
				b.ReportMetric(times[1]/times[0], "mat.Product/Product")
			}
			if py != nil && times[0] > 1e-3 {
				times = fastest(2+*rounds, whole, func() { py.Run("%s", strings.Join(code, " @ ")) })
				b.ReportMetric(times[1]/times[0], "SciPy/Product")
			}
		})
	}
}

// possibleOrders returns the chosen order, and then the others that give its layout within the limit.
func possibleOrders(b *testing.B, chosen plan.Tree, operands []mmchain.Operand[float64]) (orders []plan.Step, calls []func()) {
	for i, root := range append([]plan.Step{chosen.Root}, everyOrder(chosen.Factors, 0, len(operands))...) {
		if root.Layout != chosen.Root.Layout || i > 0 && spell(chosen, root) == spell(chosen, chosen.Root) {
			continue
		}
		tree := plan.Tree{Factors: chosen.Factors, Root: root}
		evaluate := func() error {
			_, err := mmchain.Evaluate(b.Context(), tree, operands, mmchain.MemoryLimit(orderLimit))
			return err
		}
		if err := evaluate(); err == nil {
			orders, calls = append(orders, root), append(calls, func() { must.Do(evaluate()) })
		} else if i == 0 || !errors.Is(err, mmchain.ErrShape) && !errors.Is(err, plan.ErrNoFit) {
			b.Fatal(err)
		}
	}
	return orders, calls
}
