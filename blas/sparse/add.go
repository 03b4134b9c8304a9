package sparse

import (
	"github.com/ballast/ballast/blas"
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

// addition merges the rows of A and B.
type addition[T blas.Float] struct {
	alpha, beta T
	a, b        *CSR[T]
}

func (s *addition[T]) count(rows span.Span, lengths []int64, _ *watch) {
	for i := rows.From; i < rows.To; i++ {
		x, y, common := s.a.Row(i).Indices, s.b.Row(i).Indices, 0
		for p, q := 0, 0; p < len(x) && q < len(y); {
			common += oneIf(x[p] == y[q])
			p, q = p+oneIf(x[p] <= y[q]), q+oneIf(y[q] <= x[p])
		}
		lengths[i] = int64(len(x) + len(y) - common)
	}
}

func (s *addition[T]) fill(rows span.Span, c *CSR[T], _ *watch) {
	for i := rows.From; i < rows.To; i++ {
		x, y, z, p, q := s.a.Row(i), s.b.Row(i), c.Row(i), 0, 0
		for e := range z.Indices {
			switch {
			case q == len(y.Indices) || p < len(x.Indices) && x.Indices[p] < y.Indices[q]:
				z.Indices[e], z.Values[e] = x.Indices[p], scaled(s.alpha, x.Values[p])
				p++
			case p == len(x.Indices) || y.Indices[q] < x.Indices[p]:
				z.Indices[e], z.Values[e] = y.Indices[q], scaled(s.beta, y.Values[q])
				q++
			default:
				z.Indices[e], z.Values[e] = x.Indices[p], scaled(s.alpha, x.Values[p])+scaled(s.beta, y.Values[q])
				p, q = p+1, q+1
			}
		}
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
