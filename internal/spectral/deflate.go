package spectral

import (
	"math"

	"gonum.org/v1/gonum/blas"

	"github.com/ballast/ballast/internal/factor"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/scratch"
	"github.com/ballast/ballast/internal/span"
	"github.com/ballast/ballast/internal/tuning"
)

// deflateAndSweep is one iteration on a large block. stalled counts those since an eigenvalue was last found.
//
// Many eigenvalues converge long before any element below the diagonal is small. They show in the Schur form of a window at
// the block's end, which turns the one element that joins it to the rest into a column, the spike. Where that is negligible,
// the eigenvalue is found. The others make good shifts (Braman, Byers and Mathias, 2002).
func (s *schur[T]) deflateAndSweep(b block, stalled int) {
	wanted, order := tuning.SchurShifts(b.order())
	if stalled > 4 {
		order *= 2
	}
	order = min(order, b.order()-2)
	w := window[T]{schur: schur[T]{k: s.k, n: order, h: borrowPadded[T](order, order), zh: borrowPadded[T](order, order)}}
	start, shifts := b.last+1-order, scratch.Get[complex128](max(order, wanted)+1)
	defer w.h.Release()
	defer w.zh.Release()
	defer scratch.Put(shifts)
	factor.Copy(s.k, blas.NoTrans, order, order, s.h.From(start, start), w.h)
	factor.Identity(order, order, w.zh)
	w.joint = s.h.At(start, start-1)

	unsolved := w.solve()
	kept := w.deflate(unsolved)
	chosen := w.chooseShifts(span.Of(unsolved, kept), shifts)
	if found := order - kept; found > 0 {
		w.restoreHessenberg(kept)
		s.takeWindow(b, &w)
		if b.last -= found; 100*found > tuning.EnoughDeflation*order || b.order() <= tuning.SmallSchur {
			return
		}
	} else if stalled%6 == 0 || len(chosen) == 0 {
		chosen = shifts[:0]
		for i := b.last; len(chosen) < wanted && i >= b.first+2; i -= 2 {
			first, second := s.exceptionalShifts(i)
			chosen = append(chosen, first, second)
		}
	}
	if len(chosen) > 0 {
		s.sweep(b, chosen[:min(len(chosen), wanted)])
	}
}

// window is the copy of a block's end. joint is the element before its first row.
type window[T scalar.Number] struct {
	schur[T]
	joint T
}

func (w *window[T]) spike(i int) T { return scalar.Mul(w.joint, w.zh.At(i, 0)) }

// blockBefore returns the diagonal block that ends before row end, and starts at or after row top.
func (s *schur[T]) blockBefore(end, top int) block {
	if end-2 >= top && s.h.At(end-1, end-2) != 0 {
		return block{end - 2, end - 1}
	}
	return block{end - 1, end - 1}
}

// deflate tests the last eigenvalue in turn, and moves it up to row top unless it has converged. It returns how many are left.
func (w *window[T]) deflate(top int) (kept int) {
	for kept = w.n; top < kept; {
		b := w.blockBefore(kept, top)
		size := w.size(b.last, b.last)
		if b.order() == 2 {
			size += float64(math.Sqrt(w.size(b.first, b.last)) * math.Sqrt(w.size(b.last, b.first)))
		}
		if size == 0 {
			size = scalar.Abs1(w.joint)
		}
		if max(scalar.Abs1(w.spike(b.first)), scalar.Abs1(w.spike(b.last))) <= max(negligible[T](), float64(scalar.Epsilon[T]()*size)) {
			kept = b.first
			continue
		}
		for b.first > top {
			above := w.blockBefore(b.first, top)
			if !w.swap(above, b) {
				break
			}
			b = block{above.first, above.first + b.order() - 1}
		}
		top = b.last + 1
	}
	return kept
}

// chooseShifts returns the eigenvalues of the given rows in pairs, which for a real matrix are conjugate or both real. The rows
// are in the order in which they were tested, so those nearest to converging come first.
func (w *window[T]) chooseShifts(rows span.Span, space []complex128) []complex128 {
	shifts, hasSingle := space[:0], false
	var single complex128
	for i := rows.From; i < rows.To; i++ {
		switch value := scalar.Wide(w.h.At(i, i)); {
		case i+1 < rows.To && w.h.At(i+1, i) != 0:
			first, second, _ := eigenvaluesOf(w.h.From(i, i))
			shifts, i = append(shifts, first, second), i+1
		case hasSingle:
			shifts, hasSingle = append(shifts, single, value), false
		default:
			single, hasSingle = value, true
		}
	}
	return shifts
}

// restoreHessenberg reduces the rows that are kept, with their part of the spike as a column before them. That leaves one
// element of it, the new joint.
func (w *window[T]) restoreHessenberg(kept int) {
	if kept == 0 {
		w.joint = 0
		return
	}
	k, bordered, tau := w.k, borrowPadded[T](kept+1, kept+1), scratch.Get[T](kept)
	for i := range kept {
		bordered.Set(i+1, 0, w.spike(i))
	}
	factor.Copy(k, blas.NoTrans, kept, kept, w.h, bordered.From(1, 1))
	q := hessenberg(k, kept+1, bordered, tau)
	q.Apply(k, true, true, w.n-kept, w.h.From(0, kept))
	q.Apply(k, true, true, w.n, w.zh)
	factor.Copy(k, blas.NoTrans, kept, kept, bordered.From(1, 1), w.h)
	clearReflectors(kept, w.h)
	w.joint = bordered.At(1, 0)
	bordered.Release()
	scratch.Put(tau)
}

// takeWindow copies a window back to the end of its block, and applies its Z to all else.
func (s *schur[T]) takeWindow(b block, w *window[T]) {
	k, n, start := s.k, w.n, b.last+1-w.n
	top, end := s.reach(b)
	factor.Copy(k, blas.NoTrans, n, n, w.h, s.h.From(start, start))
	s.h.Set(start, start-1, w.joint)

	above := factor.Borrow[T](start-top, n)
	factor.Copy(k, blas.NoTrans, start-top, n, s.h.From(top, start), above)
	factor.Multiply(k, blas.NoTrans, blas.ConjTrans, start-top, n, n, 1, above, w.zh, 0, s.h.From(top, start))
	above.Release()
	onLeft := func(cols int, c factor.Block[T]) {
		saved := factor.Borrow[T](n, cols)
		factor.Copy(k, blas.NoTrans, n, cols, c, saved)
		factor.Multiply(k, blas.NoTrans, blas.NoTrans, n, cols, n, 1, w.zh, saved, 0, c)
		saved.Release()
	}
	if s.zh.Data != nil {
		onLeft(end-b.last-1, s.h.From(start, b.last+1))
		onLeft(s.n, s.zh.From(start, 0))
	}
}
