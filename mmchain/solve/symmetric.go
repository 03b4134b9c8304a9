package solve

import (
	"cmp"
	"context"
	"fmt"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/internal/compiled"
	"github.com/ballast/ballast/internal/inside"
	"github.com/ballast/ballast/internal/krylov"
	"github.com/ballast/ballast/mmchain"
)

// Symmetric is a symmetric matrix that is known by its products. It comes from [Normal], [Square], [Sparse] or [Func], and
// borrows their operands.
type Symmetric[T blas.Float] struct {
	// Precondition sets dst = M⁻¹·r, for a positive definite M that is like the matrix. Only CG uses it. If it is nil, M is
	// a diagonal for Normal and Sparse, and otherwise the identity.
	Precondition func(ctx context.Context, dst, r []T) error

	system system[T]
}

// Normal returns XᵀWX + λI, where W has the diagonal w, or is the identity if w is nil.
func Normal[T blas.Float](x *mmchain.Operator[T], w []T, lambda T) Symmetric[T] {
	return Symmetric[T]{system: routinesFor[T]().normal(x, w, lambda)}
}

// Square returns an operator's own X, which must be symmetric. On several ranks, their rows follow each other in rank order.
func Square[T blas.Float](x *mmchain.Operator[T]) Symmetric[T] {
	return Symmetric[T]{system: routinesFor[T]().square(x)}
}

// Sparse returns a, which must hold both of its triangles.
func Sparse[T blas.Float](a *sparse.CSR[T]) Symmetric[T] {
	return Symmetric[T]{system: compiled.For[T, sparseRoutines[T]](&sparseTables).csr(a)}
}

// Func returns the n×n matrix A for which multiply sets dst = A·V. Both are compact, and multiply must not keep them.
func Func[T blas.Float](n int, multiply func(ctx context.Context, dst, v blas.Matrix[T]) error) Symmetric[T] {
	return Symmetric[T]{system: routinesFor[T]().own(n, multiply)}
}

// system prepares a matrix for one solve. It may talk to other ranks.
type system[T blas.Float] func(ctx context.Context) (*matrix[T], error)

// matrix is a symmetric one that is ready for a solve.
type matrix[T blas.Float] struct {
	n        int
	multiply func(ctx context.Context, dst, v blas.Matrix[T]) error
	// diagonal, unless it is nil, sets the first n of 2n elements to a preconditioner. passes is what that takes.
	diagonal func(ctx context.Context, dst []float64) (passes int, err error)
	host     inside.Operator[T] // or nil
}

// open prepares the matrix. mistake returns any fault in the other operands, which the other ranks must hear of.
func (s system[T]) open(ctx context.Context, mistake func(n int) error) (*matrix[T], error) {
	if s == nil {
		return nil, fmt.Errorf("%w: the Symmetric is zero; get one from Normal, Square, Sparse or Func", mmchain.ErrShape)
	}
	a, err := s(ctx)
	if err != nil {
		return nil, err
	}
	if a.host != nil {
		return a, a.host.Agree(ctx, mistake(a.n))
	}
	return a, cmp.Or(mistake(a.n), ctx.Err())
}

func (a *matrix[T]) lease(ctx context.Context, needs inside.Needs) (*inside.Workspace, error) {
	if a.host != nil {
		return a.host.Lease(ctx, needs)
	}
	return inside.Reserve(ctx, needs)
}

func newNormal[T blas.Float](x *mmchain.Operator[T], w []T, lambda T) system[T] {
	return func(ctx context.Context) (*matrix[T], error) {
		host, err := inside.Of[T](x)
		if err != nil {
			return nil, err
		}
		rows, n := x.Dims()
		if err = checkPenalty("lambda", max(float64(lambda), -float64(lambda))); w != nil {
			err = cmp.Or(err, checkVector("w", w, rows, "rows"))
		}
		diagonal := func(ctx context.Context, dst []float64) (int, error) {
			allRows, _, _, err := host.Whole(ctx)
			if err == nil {
				err = host.Moments(ctx, dst, w)
			}
			copy(dst, dst[n:])
			krylov.ClipDiagonal(dst[:n], dst[n:], allRows, float64(lambda))
			return 1, err
		}
		multiply := func(ctx context.Context, dst, v blas.Matrix[T]) error {
			err := weighted(ctx, x, dst, v, w)
			blas.Axpy(lambda, v.Data, dst.Data)
			return err
		}
		return &matrix[T]{n, multiply, diagonal, host}, host.Agree(ctx, err)
	}
}

// weighted sets dst = XᵀWX·V.
func weighted[T blas.Float](ctx context.Context, x *mmchain.Operator[T], dst, v blas.Matrix[T], w []T) error {
	switch {
	case w == nil:
		return x.Apply(ctx, dst, v, nil, nil)
	case v.Cols == 1:
		return x.XtwXv(ctx, dst.Data, v.Data, w)
	}
	return x.Apply(ctx, dst, v, nil, func(firstRow int, z blas.Matrix[T], _ []float64) error {
		for i, weight := range w[firstRow:][:z.Rows] {
			row := z.Data[i*z.Cols:][:z.Cols]
			for j := range row {
				row[j] = T(row[j] * weight)
			}
		}
		return nil
	})
}

func newSquare[T blas.Float](x *mmchain.Operator[T]) system[T] {
	return func(ctx context.Context) (*matrix[T], error) {
		host, err := inside.Of[T](x)
		if err != nil {
			return nil, err
		}
		rows, n := x.Dims()
		allRows, _, firstRow, err := host.Whole(ctx)
		if err == nil && allRows != int64(n) {
			err = fmt.Errorf("%w: X is %d×%d, but must be square", mmchain.ErrShape, allRows, n)
		}
		// X is its own transpose, so each rank can multiply by its rows of V, and the products add up.
		multiply := func(ctx context.Context, dst, v blas.Matrix[T]) error {
			return x.XtU(ctx, dst, v.Slice(int(firstRow), int(firstRow)+rows, 0, v.Cols))
		}
		return &matrix[T]{n: n, multiply: multiply, host: host}, err
	}
}

func newCSR[T blas.Float](a *sparse.CSR[T]) system[T] {
	return func(context.Context) (*matrix[T], error) {
		if a == nil {
			return nil, fmt.Errorf("%w: the CSR is nil", mmchain.ErrShape)
		}
		rows, n := a.Dims()
		if rows != n {
			return nil, fmt.Errorf("%w: the CSR is %d×%d, but must be square", mmchain.ErrShape, rows, n)
		}
		multiply := func(ctx context.Context, dst, v blas.Matrix[T]) error {
			sparse.Gemm(blas.NoTrans, blas.NoTrans, 1, a, v, 0, dst)
			return ctx.Err()
		}
		diagonal := func(_ context.Context, dst []float64) (int, error) {
			for i := range n {
				dst[i] = a.At(i, i)
			}
			return 0, nil
		}
		return &matrix[T]{n: n, multiply: multiply, diagonal: diagonal}, nil
	}
}

func newOwn[T blas.Float](n int, multiply func(context.Context, blas.Matrix[T], blas.Matrix[T]) error) system[T] {
	return func(context.Context) (*matrix[T], error) {
		if n < 0 || multiply == nil {
			return nil, fmt.Errorf("%w: Func needs a product, and an order of at least 0", mmchain.ErrShape)
		}
		return &matrix[T]{n: n, multiply: func(ctx context.Context, dst, v blas.Matrix[T]) error {
			return cmp.Or(multiply(ctx, dst, v), ctx.Err())
		}}, nil
	}
}
