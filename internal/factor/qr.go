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
func QR[T scalar.Number](k *kernel.Set[T], m, n int, a Block[T], tau []T) {
	switch width := tuning.QRPanel(m, len(tau)); {
	case isQRSlab[T](m, n, len(tau)) && factorInSlab(k, m, n, a, tau):
	case len(tau) <= max(width, tuning.LookAheadColumns) || isTall(m, n):
		factorPanelsInTurn(k, m, n, width, a, tau, 0, Block[T]{})
	default:
		factorLookingAhead(k, m, n, width, a, tau)
	}
}

// factorInSlab leaves A as it was if it fails.
func factorInSlab[T scalar.Number](k *kernel.Set[T], m, n int, a Block[T], tau []T) bool {
	slab := borrowSlab[T](m, n, workOfSlab[T](n))
	Copy(k, blas.NoTrans, m, n, a, slab)
	succeeded := reflectWholeSlab(k, m, n, slab, tau, slab.From(m, 0).Data)
	if succeeded {
		Copy(k, blas.NoTrans, m, n, slab, a)
	}
	slab.Release()
	return succeeded
}

// factorPanelsInTurn is QR for a few panels, or for tall ones, which keep all threads busy by themselves. It also applies Qᴴ
// to a B of so many columns.
func factorPanelsInTurn[T scalar.Number](k *kernel.Set[T], m, n, width int, a Block[T], tau []T, cols int, b Block[T]) {
	for j := 0; j < len(tau); j += width {
		var p panel[T]
		end := min(j+width, len(tau))
		p.start(k, m-j, a.From(j, j), tau[j:end])
		p.factor(end < n || cols > 0)
		p.applyLeft(true, n-end, a.From(j, end))
		p.applyLeft(true, cols, b.From(j, 0))
		p.finish()
	}
}

// factorLookingAhead is QR by the steps of a lookAhead, in which two sets of reflectors take turns.
func factorLookingAhead[T scalar.Number](k *kernel.Set[T], m, n, width int, a Block[T], tau []T) {
	step := qrStep[T]{m: m, n: n, a: a, tau: tau}
	step.next = span.Of(0, width)
	for _, r := range []*reflectors[T]{&step.applied, &step.made} {
		r.k, r.v, r.adjoint, r.g = k, Borrow[T](m, width), Borrow[T](width, m), Borrow[T](width, width)
	}
	step.factorNext()
	for !step.next.IsEmpty() && step.next.To < n {
		step.applied, step.made = step.made, step.applied
		step.advance(width, len(tau), n)
		step.applied.rows, step.applied.count = m-step.panel.From, step.panel.Len()
		team := teamFor(k, m-step.panel.From, n-step.panel.From, 2*width)
		if step.cut(width, team); step.isNextAhead {
			step.updateNext()
		}
		pool.Run(&step, 1+step.chunks, team)
	}
	step.applied.Release()
	step.made.Release()
}

// qrStep applies one panel's reflectors. Its pieces are the next panel, and chunks of the columns after that.
type qrStep[T scalar.Number] struct {
	lookAhead
	m, n          int
	a             Block[T]
	tau           []T
	applied, made reflectors[T]
}

func (s *qrStep[T]) Do(piece int) {
	if piece > 0 {
		s.updateChunk(chunkOf[T](s.rest, piece-1, s.chunks))
		return
	}
	if !s.isNextAhead {
		s.updateNext()
	}
	if !s.next.IsEmpty() {
		s.factorNext()
	}
}

func (s *qrStep[T]) updateNext() {
	s.applied.applyLeft(true, s.next.Len(), s.a.From(s.panel.From, s.next.From))
}

// updateChunk is applyLeft for a chunk.
func (s *qrStep[T]) updateChunk(cols span.Span) {
	r, n, c := &s.applied, cols.Len(), s.a.From(s.panel.From, cols.From)
	w := Borrow[T](r.count, n)
	multiplyChunk(r.k, r.count, n, r.rows, 1, r.adjoint, c, 0, w)
	SolveTriangle(r.k, r.formOfG(true), r.count, n, r.g, w)
	multiplyChunk(r.k, r.rows, n, r.count, -1, r.v, w, 1, c)
	w.Release()
}

// factorNext works on a compact copy of the panel, which is then the V to apply.
func (s *qrStep[T]) factorNext() {
	k, j, v := s.made.k, s.next.From, s.made.v
	rows, count, corner, toApply := s.m-j, s.next.Len(), s.a.From(j, j), s.next.To < s.n
	Copy(k, blas.NoTrans, rows, count, corner, v)
	var p panel[T]
	p.start(k, rows, v, s.tau[j:s.next.To])
	if p.factor(toApply); toApply {
		CopyTriangle(k, false, count, count, p.g, s.made.g)
		Copy(k, blas.ConjTrans, count, rows, v, s.made.adjoint)
	}
	p.finish()
	Copy(k, blas.NoTrans, rows, count, v, corner)
	makeUnitLower(count, v)
}
