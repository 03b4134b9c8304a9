package sparse

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/span"
	"github.com/ballast/ballast/internal/stack"
)

// ErrTooLarge is what every [*SizeError] matches in [errors.Is].
var ErrTooLarge = errors.New("sparse: result too large")

// SizeError reports a result that was counted, and found to have too many entries to allocate.
type SizeError struct {
	Entries, Limit int64
}

// Error returns both numbers.
func (e *SizeError) Error() string {
	return fmt.Sprintf("%v: it has %d entries, but the limit is %d", ErrTooLarge, e.Entries, e.Limit)
}

// Unwrap returns [ErrTooLarge].
func (e *SizeError) Unwrap() error { return ErrTooLarge }

// An Option changes how [Mul] and [Add] make their result.
type Option func(*settings)

type settings struct{ maxEntries int64 }

// MaxEntries refuses a result with more than n entries, with a [*SizeError], before allocating it.
// A Go program cannot recover from running out of memory, and a product of small matrices can be huge.
func MaxEntries(n int64) Option { return func(s *settings) { s.maxEntries = n } }

// rowMaker computes runs of a sparse result's rows. Its methods may run concurrently, on different rows.
type rowMaker[T blas.Float] interface {
	// count sets lengths[i] to the number of entries in row i.
	count(rows span.Span, lengths []int64)
	// fill writes the indices and values of c's rows.
	fill(rows span.Span, c *CSR[T])
}

// assembly is one of the two passes that make a result. Its pieces are runs of rows with nearly equal work in guide.
type assembly[T blas.Float] struct {
	maker    rowMaker[T]
	guide, c *CSR[T]
	pieces   int
	counted  bool
}

func (a *assembly[T]) Do(piece int) {
	if rows := rowsOf(a.guide, piece, a.pieces); a.counted {
		a.maker.fill(rows, a.c)
	} else {
		a.maker.count(rows, a.c.rowPtr[1:])
	}
}

// assemble counts a result with the rows of guide, allocates exactly that, and fills it.
func assemble[T blas.Float](maker rowMaker[T], guide *CSR[T], cols int, nanos float64, options []Option) (*CSR[T], error) {
	s := settings{maxEntries: math.MaxInt64}
	for _, option := range options {
		require(option != nil, nilOption)
		option(&s)
	}
	limit := min(s.maxEntries, int64(math.MaxInt/(4+scalar.Size[T]())))

	c, team := &CSR[T]{rows: guide.rows, cols: cols, rowPtr: make([]int64, guide.rows+1)}, pool.Plan(nanos)
	stack.Escape(maker) // or helpers could not see it
	pool.Run(&assembly[T]{maker, guide, c, piecesFor(team), false}, piecesFor(team), team)
	for i := range c.rows {
		c.rowPtr[i+1] += c.rowPtr[i]
	}
	entries := c.rowPtr[c.rows]
	if entries > limit {
		return nil, &SizeError{entries, limit}
	}
	c.colIdx, c.values = slices.Clip(memory.Make[int32](int(entries))), slices.Clip(memory.Make[T](int(entries)))
	pool.Run(&assembly[T]{maker, c, c, piecesFor(team), true}, piecesFor(team), team)
	return c, nil
}
