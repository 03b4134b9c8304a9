package spectral

import (
	"gonum.org/v1/gonum/blas"

	"github.com/ballast/ballast/internal/dense"
	"github.com/ballast/ballast/internal/factor"
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/scratch"
	"github.com/ballast/ballast/internal/span"
	"github.com/ballast/ballast/internal/tuning"
)

// Symmetric sets values to the rising eigenvalues of a Hermitian A, of which it reads one triangle. Unless vectors is without
// Data, it sets its columns to the eigenvectors. That may be A's own memory.
func Symmetric[T scalar.Number](f *kernel.Family, upper bool, a factor.Block[T], values []float64, vectors factor.Block[T]) Outcome {
	k, n := kernel.Of[T](f), len(values)
	if n == 0 {
		return Solved
	}
	work := borrowPadded[T](n, n)
	defer work.Release()
	if factor.CopyTriangle(k, upper, n, n, a, work); !upper {
		factor.Mirror(k, false, n, work)
	}
	for i, line := 0, kernel.LineLength[T](); upper && i < n; i += line {
		factor.Mirror(k, true, min(line, n-i), work.From(i, i))
	}
	if !isFinite(k, work) {
		return NotFinite
	}
	numbers, tau, order := scratch.Get[float64](2*n-1), scratch.Get[T](n), scratch.Get[int](n)
	defer scratch.Put(numbers)
	defer scratch.Put(tau)
	defer scratch.Put(order)
	t := narrow[T]{d: numbers[:n], e: numbers[n:], right: vectors}
	t.exponent, _ = moderate(k, work)
	q := tridiagonalize(k, n, work, t.d, t.e, tau)
	if outcome := t.solve(f, values, order); outcome != Solved || vectors.Data == nil {
		return outcome
	}
	q.Apply(k, false, true, n, vectors.From(0, 1))
	gatherRows(k, order, true, tau, vectors, work)
	factor.Copy(k, blas.ConjTrans, n, n, work, vectors)
	return Solved
}

// gatherRows copies the rows of a square src to dst, in the given order. If fixesPhases is set, it gives each its sign, and
// stores the factors in phases. Otherwise it multiplies by those.
func gatherRows[T scalar.Number](k *kernel.Set[T], order []int, fixesPhases bool, phases []T, src, dst factor.Block[T]) {
	n := len(order)
	job := rowGather[T]{k: k, order: order, fixesPhases: fixesPhases, phases: phases, src: src, dst: dst, bands: 1 + n*n/tuning.PanelElements}
	pool.Run(&job, job.bands, dense.Plan(k, float64(float64(n*n)*tuning.NanosPerGather)))
}

type rowGather[T scalar.Number] struct {
	k           *kernel.Set[T]
	order       []int
	fixesPhases bool
	phases      []T
	src, dst    factor.Block[T]
	bands       int
}

func (g *rowGather[T]) Do(band int) {
	n := len(g.order)
	for i, end := span.Edge(n, band, g.bands), span.Edge(n, band+1, g.bands); i < end; i++ {
		row := g.dst.Row(i, n)
		if copy(row, g.src.Row(g.order[i], n)); g.fixesPhases {
			g.phases[i] = fixPhase(g.k, row)
		} else {
			dense.Scal(g.k, n, g.phases[i], row, 1)
		}
	}
}
