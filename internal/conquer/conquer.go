// Package conquer finds the eigenvalues of a real symmetric tridiagonal matrix, and the singular values of a real bidiagonal
// one, with their vectors, by divide and conquer (Cuppen, 1981; Gu and Eisenstat, 1995).
//
// Either matrix is two halves and a term of rank one. Once the halves are solved, the values of the whole are the roots of a
// secular equation, and its vectors are theirs times a matrix that follows from those roots. The equation needs only the
// first and last element of each vector. Those are kept apart, so the values cost O(n²), and are the same without the vectors.
//
// Vectors are rows. All but the vectors themselves is in float64, whatever their type.
package conquer

import (
	"math"

	"github.com/ballast/ballast/internal/dense"
	"github.com/ballast/ballast/internal/factor"
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/scratch"
	"github.com/ballast/ballast/internal/tuning"
)

// Problem is a tridiagonal or upper bidiagonal matrix, whose largest element is not far from 1.
type Problem[R scalar.Float] struct {
	// Diagonal becomes the values, in no order. Beside has one element less, and is spoilt.
	Diagonal, Beside []float64
	IsBidiagonal     bool
	// Row i of Right becomes the eigenvector or right singular vector of value i, and that of Left the left one.
	// Either may be without Data, if it is not wanted.
	Left, Right factor.Block[R]
}

// solver is a Problem in progress. Its jobs work on copies, which share the slices.
type solver[R scalar.Float] struct {
	Problem[R]
	wide        *kernel.Set[float64]
	k           *kernel.Set[R]
	first, last []float64 // element of each row of Right
	order       []int     // each solved part's rows, by rising value
}

// part is the rows [from, to) of the matrix. A bidiagonal part may have a column more than its rows. It then has one more
// right vector too, which spans its null space.
type part struct{ from, to, extra int }

func (p part) rows() int { return p.to - p.from }

// Solve lists the rows by rising value in order. It returns false if an iteration did not converge.
func (p *Problem[R]) Solve(f *kernel.Family, order []int) bool {
	n := len(p.Diagonal)
	if n == 0 {
		return true
	}
	ends := scratch.Get[float64](2 * n)
	defer scratch.Put(ends)
	s := solver[R]{Problem: *p, wide: kernel.Of[float64](f), k: kernel.Of[R](f), first: ends[:n], last: ends[n:], order: order}
	for _, vectors := range [...]factor.Block[R]{p.Left, p.Right} {
		if vectors.Data != nil {
			factor.Zero(n, n, vectors)
		}
	}
	return s.solve(part{0, n, 0})
}

func (s *solver[R]) hasVectors() bool { return s.Left.Data != nil || s.Right.Data != nil }

// isWhole reports whether p is the whole matrix, whose ends nothing needs.
func (s *solver[R]) isWhole(p part) bool { return p.rows() == len(s.Diagonal) }

// failed, in the place of a part's order, says that it has no solution.
const failed = -1

func (s *solver[R]) solve(p part) bool {
	if p.rows() <= tuning.ConquerLeaf(s.IsBidiagonal) {
		return s.solveLeaf(p)
	}
	// A bidiagonal matrix loses its middle row, which joins the halves. A tridiagonal one loses |e|·u·uᵀ, where e joins the
	// halves, and u is 1 and ±1 in the two rows beside e.
	middle := p.from + p.rows()/2
	job := halves[R]{solver: *s, parts: [2]part{{p.from, middle, 1}, {middle + 1, p.to, p.extra}}}
	if !s.IsBidiagonal {
		job.parts = [2]part{{p.from, middle, 0}, {middle, p.to, 0}}
		s.Diagonal[middle-1] -= math.Abs(s.Beside[middle-1])
		s.Diagonal[middle] -= math.Abs(s.Beside[middle-1])
	}
	pool.Run(&job, 2, dense.Plan(s.k, float64(float64(p.rows())*tuning.NanosPerConqueredRow)))
	if s.order[job.parts[0].from] == failed || s.order[job.parts[1].from] == failed {
		return false
	}
	s.merge(p, job.parts[0], job.parts[1])
	return true
}

type halves[R scalar.Float] struct {
	solver[R]
	parts [2]part
}

func (h *halves[R]) Do(i int) {
	if !h.solve(h.parts[i]) {
		h.order[h.parts[i].from] = failed
	}
}

// sortRows sorts rows by their values. They are few, or nearly in order.
func sortRows(rows []int, values []float64) {
	for i, row := range rows {
		for ; i > 0 && values[rows[i-1]] > values[row]; i-- {
			rows[i] = rows[i-1]
		}
		rows[i] = row
	}
}

// mergeRows sets dst to two sorted lists of rows as one.
func mergeRows(dst, a, b []int, values []float64) {
	for i := range dst {
		if len(b) == 0 || len(a) > 0 && values[a[0]] <= values[b[0]] {
			dst[i], a = a[0], a[1:]
		} else {
			dst[i], b = b[0], b[1:]
		}
	}
}
