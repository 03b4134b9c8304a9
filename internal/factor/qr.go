package factor

import (
	"gonum.org/v1/gonum/blas"

	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/span"
	"github.com/ballast/ballast/internal/tuning"
)

// QR factorises the first len(tau) ≤ min(m, n) columns of an m×n A as Q·R, and applies Qᴴ to the others. It leaves R on and
// above the diagonal, and reflector j below it in column j.
//
// As in LU, one job applies each panel to the columns after it, and its first piece goes on to factorise the next panel.
func QR[T scalar.Number](k *kernel.Set[T], m, n int, a Block[T], tau []T) {
	width := tuning.QRPanel(m, len(tau), scalar.Size[T]())
	switch {
	case len(tau) == 0:
	case len(tau) > width:
		factorByPanels(k, false, m, n, width, a, tau)
	default:
		var p panel[T]
		p.start(k, m, a, tau)
		p.factor(n > len(tau))
		p.applyLeft(true, n-len(tau), a.From(0, len(tau)))
		p.finish()
	}
}

// LQ is QR on the conjugate transpose: it leaves L on and below the diagonal, and reflector j conjugated in row j.
func LQ[T scalar.Number](k *kernel.Set[T], m, n int, a Block[T], tau []T) {
	factorByPanels(k, true, n, m, tuning.QRPanel(n, len(tau), scalar.Size[T]()), a, tau)
}

func factorByPanels[T scalar.Number](k *kernel.Set[T], byRows bool, m, n, width int, a Block[T], tau []T) {
	step := qrStep[T]{byRows: byRows, m: m, n: n, a: a, tau: tau}
	// Two sets of reflectors take turns: one is being made while the other is applied.
	step.applied, step.made = borrowReflectors(k, m, width), borrowReflectors(k, m, width)
	for more := len(tau) > 0; more; more = !step.next.IsEmpty() && step.next.To < n {
		step.applied, step.made = step.made, step.applied
		step.panel, step.next = step.next, span.Of(step.next.To, min(step.next.To+width, len(tau)))
		step.applied.rows, step.applied.count = m-step.panel.From, step.panel.Len()
		step.chunks = ceilDiv(n-step.next.To, tuning.ChunkColumns(width, scalar.Size[T]()))
		if step.panel.IsEmpty() || isTall(m, n) {
			step.chunks = 0
		}
		pool.Run(&step, 1+step.chunks, teamFor[T](m-step.panel.From, n-step.panel.From, 2*width))
	}
	step.applied.release()
	step.made.release()
}

// qrStep applies one panel's reflectors. Its pieces are the next panel, and chunks of the columns after that. Without
// chunks, the first piece has all the columns. If byRows is set, a holds the conjugate transpose of the m×n matrix.
type qrStep[T scalar.Number] struct {
	byRows        bool
	m, n          int
	a             Block[T]
	tau           []T
	panel, next   span.Span
	applied, made reflectors[T]
	chunks        int
}

func (s *qrStep[T]) Do(piece int) {
	switch {
	case piece > 0:
		s.update(chunkOf[T](span.Of(s.next.To, s.n), piece-1, s.chunks))
		return
	case s.chunks == 0:
		s.update(span.Of(s.next.From, s.n))
	default:
		s.update(s.next)
	}
	if !s.next.IsEmpty() {
		s.factorNext()
	}
}

func (s *qrStep[T]) update(cols span.Span) {
	switch {
	case s.panel.IsEmpty():
	case s.byRows:
		s.applied.applyRight(false, cols.Len(), s.a.From(cols.From, s.panel.From))
	default:
		s.applied.applyLeft(true, cols.Len(), s.a.From(s.panel.From, cols.From))
	}
}

// factorNext works on a compact copy of the panel, which is then the V to apply.
func (s *qrStep[T]) factorNext() {
	k, j, v := s.made.k, s.next.From, s.made.v
	rows, count, corner, toApply := s.m-j, s.next.Len(), s.a.From(j, j), s.next.To < s.n
	Copy(k, opOf(s.byRows), rows, count, corner, v)
	var p panel[T]
	p.start(k, rows, v, s.tau[j:s.next.To])
	p.factor(toApply)
	if toApply {
		CopyTriangle(k, false, count, count, p.g, s.made.g)
	}
	if toApply && s.made.adjoint.Data != nil {
		Copy(k, blas.ConjTrans, count, rows, v, s.made.adjoint)
	}
	p.finish()
	if s.byRows {
		Copy(k, blas.ConjTrans, count, rows, v, corner)
	} else {
		Copy(k, blas.NoTrans, rows, count, v, corner)
	}
	makeUnitLower(count, v)
}

// opOf returns the flag that turns stored reflectors into columns.
func opOf(byRows bool) blas.Transpose {
	if byRows {
		return blas.ConjTrans
	}
	return blas.NoTrans
}

func borrowReflectors[T scalar.Number](k *kernel.Set[T], rows, count int) reflectors[T] {
	r := reflectors[T]{k: k, rows: rows, count: count, v: borrow[T](rows, count), g: borrow[T](count, count)}
	if rows <= tuning.TallRows {
		r.adjoint = borrow[T](count, rows)
	}
	return r
}

func (r *reflectors[T]) release() {
	r.v.release()
	r.g.release()
	r.adjoint.release()
}
