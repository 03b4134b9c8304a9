package kernel

import (
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/span"
)

// Reduction is one step of reducing a matrix by reflectors from both sides: A −= P·Rᵀ + Q·Sᵀ, and then Y += A·X. If it
// Mirrors, it also does YCols += Aᴴ·XRows. The vectors are indexed as A is.
//
// If it IsTriangular, for which it must Mirror, row i starts at the line that holds its diagonal, and that line has no part in YCols.
// So the stored part stands for a whole Hermitian matrix, if its diagonal blocks of one line have both their triangles.
type Reduction[T scalar.Number] struct {
	A                     []T
	Stride                int
	P, Q, R, S            []T
	X, Y, XRows, YCols    []T
	Mirrors, IsTriangular bool
}

// Reduce does part of a step: whole lines of an even number of rows, from an even one.
func (s *Set[T]) Reduce(r *Reduction[T], rows, cols span.Span) {
	size, xRows, yCols := scalar.Size[T](), r.P, r.R
	if r.Mirrors {
		xRows, yCols = r.XRows, r.YCols
	}
	requireSlab((rows.From|rows.To)&1 == 0 && (cols.From|cols.To)&(LineLength[T]()-1) == 0 && rows.From|cols.From|r.Stride >= 0 &&
		(!r.IsTriangular || rows.To <= cols.To))
	s.updateAndMultiply[variant(r.Mirrors)](rows.From, rows.To, cols.From*size, cols.To*size, first(r.A, (rows.To-1)*r.Stride+cols.To), r.Stride,
		first(r.P, rows.To), first(r.Q, rows.To), first(r.R, cols.To), first(r.S, cols.To),
		first(r.X, cols.To), first(r.Y, rows.To), first(xRows, rows.To), first(yCols, cols.To), r.IsTriangular)
}

// RotateRows applies rotations to the neighbouring rows of a float64 slab with n columns, from row i down, or up if step is −1.
// Each is a pair (c, s), and turns rows x and y into c·x + s·y and c·y − s·x.
func (s *Set[T]) RotateRows(rotations []T, i, step, n int, a []T, stride int) {
	count, length := len(rotations)/2, SlabLength[T](n)
	_, _ = a[i*stride:][length-1], a[(i+count*step)*stride:][length-1]
	s.rotateRows(count, length, first(rotations, 2), address(a, i*stride), step*stride)
}
