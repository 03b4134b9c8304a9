package factor

import (
	"math"

	"gonum.org/v1/gonum/blas"

	"github.com/ballast/ballast/internal/dense"
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/scratch"
	"github.com/ballast/ballast/internal/tuning"
)

// PivotedQR is QR on an m×n A whose columns are reordered as it goes: each step takes the one that is furthest from the span
// of those before. It swaps order's elements along with the columns. The first fixed columns keep their places.
//
// Choosing a column needs only the current row of R, from which the others' norms are downdated. So the rest of A stays out
// of date for a panel of steps, as A − V·F, and is then updated by one product (Quintana-Ortí, Sun and Bischof, 1998).
func PivotedQR[T scalar.Number](k *kernel.Set[T], m, n, fixed int, a Block[T], tau []T, order []int) {
	fixed = min(fixed, len(tau))
	if QR(k, m, n, a, tau[:fixed]); fixed == len(tau) {
		return
	}
	width := min(tuning.PivotedPanel, len(tau))
	p := pivoting[T]{
		k: k, m: m, n: n, a: a, tau: tau, order: order, vt: Borrow[T](width, m), f: Borrow[T](width+1, n),
		norms: scratch.Get[float64](n), measured: scratch.Get[float64](n),
	}
	for j := range p.norms {
		p.norms[j] = stale
	}
	for j := fixed; j < len(tau); {
		p.measure(j)
		steps := 0
		for fresh := true; fresh && steps < width && j < len(tau); steps, j = steps+1, j+1 {
			p.step(j, steps)
			fresh = p.downdate(j)
		}
		Multiply(k, blas.Trans, blas.NoTrans, m-j, n-j, steps, -1, p.vt.From(0, j), p.f.From(0, j), 1, a.From(j, j))
	}
	p.vt.Release()
	p.f.Release()
	scratch.Put(p.norms)
	scratch.Put(p.measured)
}

// stale marks a norm that must be measured again.
const stale = -1

type pivoting[T scalar.Number] struct {
	k     *kernel.Set[T]
	m, n  int
	a     Block[T]
	tau   []T
	order []int
	vt, f Block[T] // Vᵀ and F, with a row for each step of the panel
	// norms has each column's norm below the finished rows, and measured has what that was when it was last summed.
	norms, measured []float64
}

func (p *pivoting[T]) measure(j int) {
	for c := j; c < p.n; c++ {
		if p.norms[c] == stale {
			p.norms[c] = dense.Nrm2(p.k, p.m-j, p.a.From(j, c).Data, p.a.Stride)
			p.measured[c] = p.norms[c]
		}
	}
}

// step makes reflector j, after so many others of its panel, and finishes row j of R.
func (p *pivoting[T]) step(j, before int) {
	k, a, rows, rest := p.k, p.a, p.m-j, p.n-j-1
	p.bringLargest(j, before)

	// Bring column j up to date, as a row of Vᵀ.
	v, earlier := p.vt.From(before, j), p.vt.From(0, j)
	dense.Copy(k, rows, a.From(j, j).Data, a.Stride, v.Data, 1)
	column := BlockOf(v.Data, 1)
	Multiply(k, blas.Trans, blas.NoTrans, rows, 1, before, -1, earlier, p.f.From(0, j), 1, column)
	p.tau[j] = NewReflector(k, rows, v.Data, 1)
	dense.Copy(k, rows, v.Data, 1, a.From(j, j).Data, a.Stride)
	v.Data[0] = 1
	if rest == 0 {
		return
	}

	// F's new row is conj(tau)·vᴴ·(A − V·F).
	row, overlaps := p.f.From(before, j+1), BlockOf(p.f.From(before+1, 0).Data, 1)
	dense.Conjugate(k, v.Data[:rows])
	Multiply(k, blas.NoTrans, blas.NoTrans, 1, rest, rows, 1, v, a.From(j, j+1), 0, row)
	Multiply(k, blas.NoTrans, blas.NoTrans, before, 1, rows, 1, earlier, column, 0, overlaps)
	dense.Conjugate(k, v.Data[:rows])
	Multiply(k, blas.Trans, blas.NoTrans, 1, rest, before, -1, overlaps, p.f.From(0, j+1), 1, row)
	dense.Scal(k, rest, scalar.Conj(p.tau[j]), row.Data, 1)

	Multiply(k, blas.Trans, blas.NoTrans, 1, rest, before+1, -1, earlier, p.f.From(0, j+1), 1, a.From(j, j+1))
}

func (p *pivoting[T]) bringLargest(j, before int) {
	best := j
	for c := j + 1; c < p.n; c++ {
		if p.norms[c] > p.norms[best] {
			best = c
		}
	}
	if best == j {
		return
	}
	dense.Swap(p.k, p.m, p.a.From(0, j).Data, p.a.Stride, p.a.From(0, best).Data, p.a.Stride)
	if before > 0 {
		dense.Swap(p.k, before, p.f.From(0, j).Data, p.f.Stride, p.f.From(0, best).Data, p.f.Stride)
	}
	p.order[j], p.order[best] = p.order[best], p.order[j]
	p.norms[best], p.measured[best] = p.norms[j], p.measured[j]
}

// downdate takes row j out of the norms, and reports whether all are still accurate. One that has lost half its digits to
// cancellation is stale (Drmač and Bujanović, 2008).
func (p *pivoting[T]) downdate(j int) (fresh bool) {
	fresh = true
	least := math.Sqrt(scalar.Epsilon[T]())
	for c := j + 1; c < p.n; c++ {
		if p.norms[c] == 0 {
			continue
		}
		re, im := scalar.Parts(p.a.At(j, c))
		re, im, shrunk := re/p.norms[c], im/p.norms[c], p.norms[c]/p.measured[c]
		if left := 1 - float64(re*re) - float64(im*im); float64(left*shrunk*shrunk) <= least {
			p.norms[c], fresh = stale, false
		} else {
			p.norms[c] = float64(p.norms[c] * math.Sqrt(left))
		}
	}
	return fresh
}
