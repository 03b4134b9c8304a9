package sparse

import (
	"slices"
	"sort"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/rowblock"
	"github.com/ballast/ballast/internal/scratch"
	"github.com/ballast/ballast/internal/span"
	"github.com/ballast/ballast/internal/stack"
	"github.com/ballast/ballast/internal/tuning"
)

const (
	samples = 256
)

// GemvSparse sets y = alpha·op(A)·x + beta·y, for a sparse A and a sparse x.
// For the transpose of a CSR, or a CSC as it is, it reads only the entries of A that x selects.
func GemvSparse[T blas.Float](t blas.Transpose, alpha T, a Matrix[T], x Vector[T], beta T, y []T) {
	routinesFor[T]().gemvSparse(t, alpha, a, lendVector(x), beta, stack.HideSlice(y))
}

func gemvSparse[T blas.Float](t blas.Transpose, alpha T, a Matrix[T], x Vector[T], beta T, y []T) {
	left := newOperand(t, a)
	rows, cols := left.dims()
	require(len(y) == rows, badShape)
	x.check(cols)
	requireApart(vectorRegion(y), vectorRegion(x.Values), vectorRegion(left.stored.values))
	scal(beta, y)
	switch {
	case alpha == 0 || len(x.Indices) == 0 || a.NNZ() == 0:
	case left.transposed:
		(&selectedRows[T]{a: left.stored, alpha: alpha, x: x, y: y}).run()
	default:
		(&rowDots[T]{a: left.stored, alpha: alpha, x: x, y: y}).run()
	}
}

// rowDots is y += alpha·A·x. Its pieces are runs of rows.
type rowDots[T blas.Float] struct {
	a      *CSR[T]
	alpha  T
	x      Vector[T]
	y      []T
	places []int32 // one more than each column's place in x, or zero; nil if A is too wide for that
	pieces int
}

func (r *rowDots[T]) run() {
	if r.a.cols/tuning.ColumnsPerEntry <= r.a.NNZ() {
		places := scratch.Get[int32](r.a.cols)
		defer scratch.Put(places)
		clear(places)
		for e, j := range r.x.Indices {
			places[j] = int32(e + 1)
		}
		r.places = places
	}
	team := pool.Plan(float64(workIn(r.a) * tuning.NanosPerEntry))
	r.pieces = piecesFor(team)
	pool.Run(r, r.pieces, team)
}

func (r *rowDots[T]) Do(piece int) {
	rows := rowsOf(r.a, piece, r.pieces)
	for i := rows.From; i < rows.To; i++ {
		row, sum := r.a.Row(i), 0.0
		if r.places == nil {
			sum = row.dotSparse(r.x)
		} else {
			for e, j := range row.Indices {
				if place := r.places[j]; place > 0 {
					sum += float64(float64(row.Values[e]) * float64(r.x.Values[place-1]))
				}
			}
		}
		r.y[i] = T(float64(r.y[i]) + float64(float64(r.alpha)*sum))
	}
}

// piecesFor returns a number of pieces that follows the team's size. So it is only for work whose result does not depend
// on how it is cut.
func piecesFor(team pool.Team) int { return min(1+32*team.Helpers, tuning.MaxSparsePieces) }

// rowsOf returns the given one of so many runs of rows that have nearly equal work.
func rowsOf[T blas.Float](m *CSR[T], piece, pieces int) span.Span {
	start := func(piece int) int {
		return sort.Search(m.rows, func(i int) bool {
			return rowblock.WorkBefore(m.rowPtr, i)*float64(pieces) >= workIn(m)*float64(piece)
		})
	}
	return span.Of(start(piece), start(piece+1))
}

// selectedRows is y += alpha·Aᵀ·x. Its pieces are ranges of y, so each element adds its terms in the order of x.
type selectedRows[T blas.Float] struct {
	a     *CSR[T]
	alpha T
	x     Vector[T]
	y     []T
	cuts  []int32 // between the pieces
}

func (s *selectedRows[T]) run() {
	entries := 0
	for _, i := range s.x.Indices {
		entries += int(s.a.rowPtr[i+1] - s.a.rowPtr[i])
	}
	// Every piece searches every selected row, so short rows are not worth sharing widely.
	const leastEntries = 16
	team := pool.Plan(float64(float64(entries) * tuning.NanosPerEntry))
	if pieces := min(team.Helpers+1, entries/len(s.x.Indices)/leastEntries, samples); pieces > 1 {
		columns := scratch.Get[int32](samples)
		defer scratch.Put(columns)
		s.sample(columns, entries)
		for i := range pieces - 1 {
			columns[i] = columns[span.Edge(samples, i+1, pieces)]
		}
		s.cuts = columns[:pieces-1]
	}
	pool.Run(s, len(s.cuts)+1, team)
}

// sample fills columns with those of evenly spaced entries of the selected rows, in increasing order.
func (s *selectedRows[T]) sample(columns []int32, entries int) {
	taken, passed := 0, 0
	for _, i := range s.x.Indices {
		row := s.a.Row(int(i)).Indices
		for ; taken < len(columns) && span.Edge(entries, taken, len(columns)) < passed+len(row); taken++ {
			columns[taken] = row[span.Edge(entries, taken, len(columns))-passed]
		}
		passed += len(row)
	}
	slices.Sort(columns)
}

func (s *selectedRows[T]) Do(piece int) {
	for e, i := range s.x.Indices {
		row := s.a.Row(int(i))
		from, to := 0, len(row.Indices)
		if piece > 0 {
			from, _ = slices.BinarySearch(row.Indices, s.cuts[piece-1])
		}
		if piece < len(s.cuts) {
			to, _ = slices.BinarySearch(row.Indices, s.cuts[piece])
		}
		row.slice(from, to).addTo(T(s.alpha*s.x.Values[e]), s.y)
	}
}
