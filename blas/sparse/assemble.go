package sparse

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/span"
	"github.com/ballast/ballast/internal/stack"
)

// ErrTooLarge is what every [*SizeError] matches in [errors.Is].
var ErrTooLarge = errors.New("sparse: result too large")

// SizeError reports a result that was counted, and found to have too many entries to allocate. The count stops once it
// passes both twice the limit and 2²⁶. Entries is then one more than that, and a lower bound.
type SizeError struct {
	Entries, Limit int64
}

// mostCounted returns the count beyond which a result is not counted further.
func mostCounted(limit int64) int64 { return max(2*min(limit, math.MaxInt64/4), 1<<26) }

// Error returns both numbers.
func (e *SizeError) Error() string {
	bound := ""
	if e.Entries == mostCounted(e.Limit)+1 {
		bound = "at least "
	}
	return fmt.Sprintf("%v: it has %s%d entries, but the limit is %d", ErrTooLarge, bound, e.Entries, e.Limit)
}

// Unwrap returns [ErrTooLarge].
func (e *SizeError) Unwrap() error { return ErrTooLarge }

// An Option changes how [Mul] and [Add] make their result.
type Option func(*settings)

type settings struct {
	maxEntries int64
	stop       *atomic.Bool
	admit      *func(entries int64) error
}

// MaxEntries refuses a result with more than n entries, with a [*SizeError], before allocating it.
// A Go program cannot recover from running out of memory, and a product of small matrices can be huge.
//
// A CSC can also have billions of rows in next to no memory, where the result needs eight bytes for each. If there are
// more than 2²⁸, they count as entries.
func MaxEntries(n int64) Option { return func(s *settings) { s.maxEntries = n } }

// Supervise is how general products, which cannot name the settings, make an [Option]. Once stop is set, the work ends
// early with [context.Canceled]. admit is asked between counting the result and allocating it.
func (s *settings) Supervise(stop *atomic.Bool, admit func(entries int64) error) {
	s.stop, s.admit = stop, &admit
}

// newSettings refuses a result for its rows alone, unless one of the matrices that have those rows is held by them.
func newSettings[T blas.Float](options []Option, sameRows ...Matrix[T]) (settings, error) {
	s := settings{maxEntries: math.MaxInt64}
	for _, option := range options {
		require(option != nil, nilOption)
		option(&s)
	}
	rows, _ := sameRows[0].Dims()
	isByRows := func(m Matrix[T]) bool { _, transposed := m.stored(); return !transposed }
	if int64(rows) > max(s.maxEntries, 1<<28) && !slices.ContainsFunc(sameRows, isByRows) {
		return s, fmt.Errorf("counting each row of the result as an entry: %w", &SizeError{int64(rows), s.maxEntries})
	}
	s.maxEntries = min(s.maxEntries, int64(math.MaxInt/(4+scalar.Size[T]())))
	return s, nil
}

// rowMaker computes runs of a sparse result's rows. Its methods may run concurrently, on different rows. If its work can
// be far more than its operands' entries, it heeds w.
type rowMaker[T blas.Float] interface {
	// count sets lengths[i] to the number of entries in row i.
	count(rows span.Span, lengths []int64, w *watch)
	// fill writes all the indices and values of c's rows, which start with any contents.
	fill(rows span.Span, c *CSR[T], w *watch)
}

// watch ends an assembly early: once it has counted too many entries, or when it is told to.
type watch struct {
	stop    *atomic.Bool // or nil
	most    int64
	counted atomic.Int64
}

func (w *watch) isStopped() bool { return w.stop != nil && w.stop.Load() }

// tally adds to the count, and reports whether to go on.
func (w *watch) tally(entries int64) bool { return w.counted.Add(entries) <= w.most }

// assembly is one of the two passes that make a result. Its pieces are runs of rows with nearly equal work in guide.
type assembly[T blas.Float] struct {
	maker    rowMaker[T]
	guide, c *CSR[T]
	watch    *watch
	pieces   int
	counted  bool
}

func (a *assembly[T]) Do(piece int) {
	if rows := rowsOf(a.guide, piece, a.pieces); a.counted {
		a.maker.fill(rows, a.c, a.watch)
	} else {
		a.maker.count(rows, a.c.rowPtr[1:], a.watch)
	}
}

// assemble counts a result with the rows of guide, allocates exactly that, and fills it.
func assemble[T blas.Float](maker rowMaker[T], guide *CSR[T], cols int, nanos float64, s *settings) (*CSR[T], error) {
	c, team := &CSR[T]{rows: guide.rows, cols: cols, rowPtr: make([]int64, guide.rows+1)}, pool.Plan(nanos)
	w := &watch{stop: s.stop, most: mostCounted(s.maxEntries)}
	stack.Escape(maker) // or helpers could not see them
	stack.Escape(w)
	pool.Run(&assembly[T]{maker, guide, c, w, piecesFor(team), false}, piecesFor(team), team)
	entries := int64(0)
	for i, length := range c.rowPtr {
		entries += length
		c.rowPtr[i] = entries
	}
	switch {
	case w.isStopped():
		return nil, context.Canceled
	case entries > s.maxEntries:
		return nil, &SizeError{min(entries, w.most+1), s.maxEntries}
	case s.admit != nil:
		if err := (*s.admit)(entries); err != nil {
			return nil, err
		}
	}
	c.colIdx, c.values = memory.Unset[int32](int(entries)), memory.Unset[T](int(entries))
	err := memory.Fill(memory.BytesOf(c.colIdx), func() error {
		return memory.Fill(memory.BytesOf(c.values), func() error {
			if pool.Run(&assembly[T]{maker, c, c, w, piecesFor(team), true}, piecesFor(team), team); w.isStopped() {
				return context.Canceled
			}
			return nil
		})
	})
	if err != nil {
		return nil, err
	}
	return c, nil
}
