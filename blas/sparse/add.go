package sparse

import (
	"bytes"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/scratch"
	"github.com/ballast/ballast/internal/span"
	"github.com/ballast/ballast/internal/tuning"
)

// Add returns alpha·A + beta·B, with an entry wherever either has one, even if it is zero.
// A CSC is first copied into row form. The only error is a [*SizeError].
func Add[T blas.Float](alpha T, a Matrix[T], beta T, b Matrix[T], options ...Option) (*CSR[T], error) {
	return routinesFor[T]().add(alpha, a, beta, b, options)
}

func add[T blas.Float](alpha T, a Matrix[T], beta T, b Matrix[T], options []Option) (*CSR[T], error) {
	require(a != nil && b != nil, nilMatrix)
	rows, cols := a.Dims()
	bRows, bCols := b.Dims()
	require(rows == bRows && cols == bCols, badShape)
	limits, err := newSettings(options, a, b)
	if err != nil {
		return nil, err
	}
	s := &addition[T]{alpha, beta, byRows(a), byRows(b)}
	guide := s.a
	if b.NNZ() > a.NNZ() {
		guide = s.b
	}
	return assemble(s, guide, cols, float64((float64(a.NNZ())+float64(b.NNZ()))*tuning.NanosPerComparison), &limits)
}

// addition merges the rows of A and B. Where their patterns are the same, as they often are, it takes many rows at a time.
type addition[T blas.Float] struct {
	alpha, beta T
	a, b        *CSR[T]
}

// entriesOf returns the entries of some rows, one row after another.
func entriesOf[T blas.Float](m *CSR[T], rows span.Span) Vector[T] {
	from, to := m.rowPtr[rows.From], m.rowPtr[rows.To]
	return Vector[T]{m.colIdx[from:to], m.values[from:to]}
}

// haveSameLengths reports whether each of some rows is as long in a as in b.
func haveSameLengths[T blas.Float](a, b *CSR[T], rows span.Span) bool {
	x, y := a.rowPtr[rows.From:rows.To+1], b.rowPtr[rows.From:rows.To+1]
	for i, start := range x {
		if start-x[0] != y[i]-y[0] {
			return false
		}
	}
	return true
}

func (s *addition[T]) count(rows span.Span, lengths []int64, _ *watch) {
	marks := scratch.Get[byte](tuning.MarkedColumns)
	defer scratch.Put(marks)
	for from := rows.From; from < rows.To; from += tuning.SameRows {
		run := span.Of(from, min(from+tuning.SameRows, rows.To))
		if haveSameLengths(s.a, s.b, run) && bytes.Equal(memory.BytesOf(entriesOf(s.a, run).Indices), memory.BytesOf(entriesOf(s.b, run).Indices)) {
			for i := run.From; i < run.To; i++ {
				lengths[i] = s.a.rowPtr[i+1] - s.a.rowPtr[i]
			}
			continue
		}
		for i := run.From; i < run.To; i++ {
			x, y := s.a.colIdx[s.a.rowPtr[i]:s.a.rowPtr[i+1]], s.b.colIdx[s.b.rowPtr[i]:s.b.rowPtr[i+1]]
			if lengths[i] = int64(len(x) + len(y)); mayMeet((*[tuning.MarkedColumns]byte)(marks), byte(i)|1, x, y) {
				lengths[i] -= int64(countCommon(x, y))
			}
		}
	}
}

// mayMeet reports false only if x and y have no column in common. It marks x's by their low bits, and looks for y's. Unlike a merge's,
// none of those steps waits for the one before. Whatever marks held before can only make it say true, so it is never cleared.
func mayMeet(marks *[tuning.MarkedColumns]byte, mark byte, x, y []int32) bool {
	for _, j := range x {
		marks[uint32(j)%tuning.MarkedColumns] = mark
	}
	for _, j := range y {
		if marks[uint32(j)%tuning.MarkedColumns] == mark {
			return true
		}
	}
	return false
}

func countCommon(x, y []int32) int {
	p, q, steps := 0, 0, 0
	for ; p < len(x) && q < len(y); steps++ {
		p, q = p+oneIf(x[p] <= y[q]), q+oneIf(y[q] <= x[p])
	}
	return p + q - steps
}

func (s *addition[T]) fill(rows span.Span, c *CSR[T], _ *watch) {
	for from := rows.From; from < rows.To; from += tuning.SameRows {
		run := span.Of(from, min(from+tuning.SameRows, rows.To))
		if x, y, z := entriesOf(s.a, run), entriesOf(s.b, run), entriesOf(c, run); len(x.Values) == len(z.Values) && len(y.Values) == len(z.Values) {
			copy(z.Indices, x.Indices)
			combine(s.alpha, x.Values, s.beta, y.Values, z.Values)
			continue
		}
		for i := run.From; i < run.To; i++ {
			s.merge(i, c)
		}
	}
}

// combine: z = alpha·x + beta·y.
func combine[T blas.Float](alpha T, x []T, beta T, y, z []T) {
	x, y = x[:len(z)], y[:len(z)]
	if alpha == 0 || beta == 0 {
		for e := range z {
			z[e] = scaled(alpha, x[e]) + scaled(beta, y[e])
		}
		return
	}
	for e := range z {
		z[e] = T(alpha*x[e]) + T(beta*y[e])
	}
}

// merge fills row i of c. It has no branch on which column comes next, since that cannot be predicted.
// It stays a call, which lets the compiler keep its variables in registers.
//
//go:noinline
func (s *addition[T]) merge(i int, c *CSR[T]) {
	a, b, alpha, beta := s.a, s.b, s.alpha, s.beta
	p, q, e := a.rowPtr[i], b.rowPtr[i], c.rowPtr[i]
	x, y, z := a.colIdx[:a.rowPtr[i+1]], b.colIdx[:b.rowPtr[i+1]], c.colIdx[:c.rowPtr[i+1]]
	xValues, yValues, zValues := a.values[:len(x)], b.values[:len(y)], c.values[:len(z)]
	var choices [4]T // by whether x has the column, and twice whether y has
	for ; uint64(p) < uint64(len(x)) && uint64(q) < uint64(len(y)); e++ {
		u, v := scaled(alpha, xValues[p]), scaled(beta, yValues[q])
		choices[1], choices[2], choices[3] = u, v, u+v
		inX, inY := oneIf(x[p] <= y[q]), oneIf(y[q] <= x[p])
		z[e], zValues[e] = min(x[p], y[q]), choices[(inX+2*inY)&3]
		p, q = p+int64(inX), q+int64(inY)
	}
	if p == int64(len(x)) {
		p, x, xValues, alpha = q, y, yValues, beta
	}
	for ; e < int64(len(z)); e, p = e+1, p+1 {
		z[e], zValues[e] = x[p], scaled(alpha, xValues[p])
	}
}

// scaled returns factor·value, where a zero factor discards even a NaN.
func scaled[T blas.Float](factor, value T) T {
	if factor == 0 {
		return 0
	}
	return T(factor * value)
}

// oneIf compiles without a branch.
func oneIf(condition bool) (n int) {
	if condition {
		n = 1
	}
	return n
}
