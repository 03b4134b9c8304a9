package factor

import (
	"gonum.org/v1/gonum/blas"

	"github.com/ballast/ballast/internal/dense"
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/span"
	"github.com/ballast/ballast/internal/tuning"
)

// LQ is QR on the conjugate transpose: it factorises the first len(tau) ≤ min(m, n) rows of an m×n A as L·Qᴴ, and multiplies
// the others by Q. It leaves L on and below the diagonal, and reflector j conjugated in row j.
//
// Each reflector is contiguous here, so no lane of a vector is idle however few there are. That makes LQ on a transposed
// copy the fastest way to factorise a long, narrow matrix that is in cache.
func LQ[T scalar.Number](k *kernel.Set[T], m, n int, a Block[T], tau []T) {
	width := tuning.LQPanel(len(tau))
	for j := 0; j < len(tau); j += width {
		end := min(j+width, len(tau))
		count := end - j
		both := Borrow[T](2*count, count)
		p := rowPanel[T]{k: k, length: n - j, vh: a.From(j, j), g: both, l: both.From(count, 0), tau: tau[j:end]}
		p.factor(span.Of(0, count), end < m)
		p.apply(span.Of(0, count), m-end)
		CopyTriangle(k, false, count, count, p.l, p.vh)
		both.Release()
	}
}

// rowPanel is a panel whose reflectors are rows. Each is exposed as soon as it is made: its part of L moves to l.
type rowPanel[T scalar.Number] struct {
	k        *kernel.Set[T]
	length   int
	vh, g, l Block[T]
	tau      []T
}

// factor factorises some rows that are up to date. If they are to be applied, it also completes their part of G.
func (p *rowPanel[T]) factor(rows span.Span, toApply bool) {
	base := tuning.LQBaseRows
	if rows.Len() <= base {
		p.factorByVectors(rows, toApply)
		return
	}
	middle := rows.From + span.RoundUp(span.CeilDiv(rows.Len(), 2), base)
	first, second := span.Of(rows.From, middle), span.Of(middle, rows.To)
	p.factor(first, true)
	p.apply(first, second.Len())
	if p.factor(second, toApply); toApply {
		Multiply(p.k, blas.NoTrans, blas.ConjTrans, second.Len(), first.Len(), p.length-middle, 1,
			p.vh.From(middle, middle), p.vh.From(rows.From, middle), 0, p.g.From(middle, rows.From))
	}
}

// apply multiplies the next count rows by some reflectors.
func (p *rowPanel[T]) apply(some span.Span, count int) {
	j := some.From
	r := reflectors[T]{k: p.k, rows: p.length - j, count: some.Len(), adjoint: p.vh.From(j, j), g: p.g.From(j, j)}
	r.applyRight(false, count, p.vh.From(some.To, j))
}

func (p *rowPanel[T]) factorByVectors(rows span.Span, toApply bool) {
	for j := rows.From; j < rows.To; j++ {
		whole := p.vh.Row(j, p.length)
		v := whole[j:]
		p.tau[j] = scalar.Conj(NewReflector(p.k, len(v), v, 1))
		copy(p.l.Row(j, j+1), whole)
		clear(whole[:j])
		v[0] = 1
		for i := rows.From; toApply && i < j; i++ {
			p.g.Set(j, i, DotConj(p.k, p.vh.Row(i, p.length)[j:], v))
		}
		for i := j + 1; i < rows.To; i++ {
			row := p.vh.Row(i, p.length)[j:]
			dense.Axpy(p.k, len(v), -scalar.Mul(p.tau[j], DotConj(p.k, v, row)), v, 1, row, 1)
		}
	}
	setDiagonalOfG(p.tau[rows.From:rows.To], p.g.From(rows.From, rows.From))
}
