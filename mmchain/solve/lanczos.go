package solve

import (
	"context"
	"fmt"
	"math"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/footprint"
	"github.com/ballast/ballast/internal/inside"
	"github.com/ballast/ballast/internal/krylov"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/span"
	"github.com/ballast/ballast/lapack"
)

// lanczos finds the greatest eigenvalues of a symmetric A by the block Lanczos method, with thick restarts.
//
// The basis starts with locked rows, which are finished eigenvectors. The active rows Q follow, and then the block that is to
// be multiplied next. Each product is made orthogonal to all earlier rows, and becomes the next block. The eigenpairs of
// Q·A·Qᵀ approximate those of A. When the basis is full, the best of them replace Q.
type lanczos[T blas.Float] struct {
	*effort
	*basis[T]
	sizes
	multiply    func(ctx context.Context, dst, v blas.Matrix[T]) error
	v, products []T // a block as columns

	mayBeAsymmetric bool
	locked          int
	// factor multiplies every product. It is a power of two that keeps their squares in range, and negative for the least eigenvalues.
	factor float64
}

// sizes are the vectors in a block, the most that are active, and the most that one pass checks.
type sizes struct{ block, active, checked int }

// sizesFor chooses them for k eigenpairs. A wider block needs fewer passes, but more vectors in all, and so more arithmetic.
// Passes matter most for an operator, which may be on disk.
func sizesFor(k, n int, isOperator bool) sizes {
	block := 8
	if k > 150 {
		block = 16
	}
	active := max(2*k+4*block, k+8*block) / block * block
	if !isOperator {
		block /= 2
	}
	return sizes{min(block, n), min(active, n), min(max(k, block), 64, n)}
}

// vectors returns the rows of a basis. Up to k are locked, a run that is close to n takes one more block, and the last
// are for products.
func (s sizes) vectors(k, n int) int { return min(k+s.active+s.block, n) + s.checked }

// lanczosNeeds returns the memory for k eigenpairs, with their copies as results.
func lanczosNeeds[T blas.Float](s sizes, k, n int) inside.Needs {
	const squares = 8 // Q·A·Qᵀ, its vectors, their workspace, and garbage
	workspace, heap := basisBytes[T](s.vectors(k, n), n, s.block)
	return inside.Needs{
		Workspace: footprint.Sum(workspace, footprint.Product(2, inside.Bytes[T](n, s.checked))), Width: s.checked,
		Heap: footprint.Sum(heap, inside.Bytes[T](n, k), inside.Bytes[float64](squares, s.active+s.block, s.active+s.block)),
	}
}

func newLanczos[T blas.Float](e *effort, work *inside.Workspace, s sizes, k, n int) *lanczos[T] {
	l := &lanczos[T]{effort: e, sizes: s, factor: 1}
	l.basis, l.v, l.products = newBasis[T](work, l.vectors(k, n), n, e.Seed), inside.Take[T](work, n*l.checked), inside.Take[T](work, n*l.checked)
	return l
}

// times sets the rows from to on to factor·A times the rows of block. If rescales is set, it first chooses the factor.
func (l *lanczos[T]) times(ctx context.Context, block span.Span, to int, rescales bool) error {
	v, products := inside.Compact(l.n, block.Len(), l.v), inside.Compact(l.n, block.Len(), l.products)
	blas.CopyMatrix(blas.Trans, l.rows(block), v)
	if err := l.multiply(ctx, products, v); err != nil {
		return err
	}
	if rescales {
		const inRange = 16
		_, exponent := math.Frexp(float64(products.Data[blas.Iamax(products.Data)]))
		if exponent = min(max(exponent, -scalar.ExponentRange[T]()), scalar.ExponentRange[T]()); max(exponent, -exponent) < inRange {
			exponent = 0
		}
		l.factor = math.Copysign(math.Ldexp(1, -exponent), l.factor)
	}
	blas.Scal(T(l.factor), products.Data)
	blas.CopyMatrix(blas.Trans, products, l.rows(span.Of(to, to+block.Len())))
	return nil
}

// ritz is the eigenpairs of Q·A·Qᵀ, the greatest first, without the size of the factor.
type ritz struct {
	values, residuals []float64
	vectors           blas.Matrix[float64] // as rows
}

// size returns the greatest magnitude of a value.
func (r *ritz) size() float64 { return max(r.values[0], -r.values[len(r.values)-1]) }

// target says how small a Ritz pair's residual must be, and what residuals are reported relative to.
type target func(r *ritz, i int) (allowed, unit float64)

// run starts from random vectors, and leaves the best approximations to so many eigenvectors right after the locked ones.
// It goes on until they meet the target, or the steps run out. It takes at least enough steps to have so many vectors.
func (l *lanczos[T]) run(ctx context.Context, wanted int, goal target) (r ritz, err error) {
	const leastSteps = 3 // before which a random block may hardly have seen the greatest eigenvalue
	room, most := l.n-l.locked, l.active
	if most+l.block >= room { // then the basis can be completed, and never restarts
		most = room
	}
	block := span.Of(l.locked, l.locked+min(l.block, room))
	if err := l.start(block); err != nil {
		return r, err
	}
	projected := blas.NewMatrix[float64](most, most) // of which the upper triangle is kept
	for steps, coupled := 1, 0; ; steps++ {
		p, err := l.expand(ctx, block, coupled, projected, steps == 1)
		if err != nil {
			return r, err
		}
		count := block.To - l.locked
		if r, err = l.rayleighRitz(projected.Slice(0, count, 0, count), p.rest, count == room); err != nil {
			return r, err
		}
		isDone, worst := count >= wanted && (steps >= leastSteps || count == room), 0.0
		for i := range min(wanted, count) {
			allowed, unit := goal(&r, i)
			isDone, worst = isDone && r.residuals[i] <= allowed, max(worst, ratio(r.residuals[i], unit))
		}
		if l.step(worst); isDone || count == room || l.Steps >= l.MaxSteps && count >= wanted {
			l.combine(span.Of(l.locked, l.locked+wanted), span.Of(l.locked, block.To), r.vectors.Slice(0, wanted, 0, count))
			return r, nil
		}
		next := span.Of(block.To, block.To+min(block.Len(), room-count))
		if err := l.orthonormalise(span.Of(block.To, block.To+block.Len()), next.Len(), p); err != nil {
			return r, err
		}
		// In exact arithmetic a product has parts only along the last two blocks. Locked vectors are not exact enough for that.
		if coupled, block = block.From, next; l.locked > 0 {
			coupled = 0
		}
		if count+block.Len() > most {
			coupled, block = 0, l.restart(&r, projected, block, wanted)
		}
	}
}

// start makes a block of random orthonormal rows.
func (l *lanczos[T]) start(block span.Span) error {
	for i := block.From; i < block.To; i++ {
		l.randomise(i)
	}
	p, err := newProjection(l.dots(block, span.Of(0, block.To)))
	if err != nil {
		return err
	}
	return l.orthonormalise(block, block.Len(), p)
}

// expand puts the product of a block after it, and fills in the block's columns of Q·A·Qᵀ. It takes from the product its large
// parts, along the rows from coupled on, and returns the projection that is left.
func (l *lanczos[T]) expand(ctx context.Context, block span.Span, coupled int, projected blas.Matrix[float64], isFirst bool) (projection, error) {
	width, product := block.Len(), span.Of(block.To, block.To+block.Len())
	if err := l.times(ctx, block, product.From, isFirst); err != nil {
		return projection{}, err
	}
	large := l.dots(product, span.Of(coupled, block.To))
	c := blas.NewMatrix[float64](width, large.Rows+width)
	for j := range width {
		for i := range large.Rows {
			c.Row(j)[i] = -large.Row(i)[j]
		}
		c.Row(j)[large.Rows+j] = 1
	}
	p, err := newProjection(l.sweep(product, span.Of(coupled, product.To), c, span.Of(0, product.To)))
	for i := l.locked; i < block.To && err == nil; i++ {
		row := projected.Row(i - l.locked)[block.From-l.locked:][:width]
		if copy(row, p.along.Row(i)); i >= coupled {
			blas.Axpy(1, large.Row(i-coupled), row)
		}
	}
	if err == nil && isFirst && l.locked == 0 {
		err = l.checkSymmetry(large, p.lengths)
	}
	return p, err
}

// checkSymmetry looks at uᵀAv − vᵀAu, for random u and v. lengths are those of the rest of their products.
func (l *lanczos[T]) checkSymmetry(square blas.Matrix[float64], lengths []float64) error {
	if !l.mayBeAsymmetric {
		return nil
	}
	size := blas.Nrm2(square.Data) + blas.Nrm2(lengths)
	for i := range square.Rows {
		for j := range i {
			// Random vectors of length 1 see only a part in √n of a difference.
			if math.Abs(square.Row(i)[j]-square.Row(j)[i]) > size*max(math.Sqrt(l.epsilon/float64(l.n)), 100*l.epsilon) {
				return fmt.Errorf("%w: uᵀ·A·v and vᵀ·A·u differ", ErrNotSymmetric)
			}
		}
	}
	return nil
}

// rayleighRitz solves the small problem. A Ritz vector's residual is the part of the last product that left the basis, times the
// vector's share of the last block. rest is the Gram matrix of that part, which is only rounding errors if the basis is complete.
func (l *lanczos[T]) rayleighRitz(projected, rest blas.Matrix[float64], isComplete bool) (r ritz, err error) {
	var eigen lapack.EigenSym[float64]
	if err := eigen.Factorize(projected); err != nil {
		return r, fmt.Errorf("%w: %w", krylov.ErrOverflow, err)
	}
	n, values, vectors := projected.Rows, eigen.Values(), eigen.Vectors()
	r = ritz{make([]float64, n), make([]float64, n), blas.NewMatrix[float64](n, n)}
	weighted := make([]float64, rest.Rows)
	for i := range n {
		vector := r.vectors.Row(i)
		for j := range vector {
			vector[j] = vectors.Data[j*vectors.Stride+n-1-i]
		}
		share := vector[n-rest.Rows:]
		blas.Gemv(blas.NoTrans, 1, rest, share, 0, weighted)
		if r.values[i] = values[n-1-i] / math.Abs(l.factor); !isComplete {
			r.residuals[i] = math.Sqrt(math.Abs(blas.Dot(share, weighted))) / math.Abs(l.factor)
		}
	}
	return r, nil
}

// restart replaces the active rows by the best Ritz vectors, and returns the next block's new place.
func (l *lanczos[T]) restart(r *ritz, projected blas.Matrix[float64], next span.Span, wanted int) span.Span {
	// Some more than are wanted keep the next eigenvalues from slowing those down.
	count := len(r.values)
	keep := l.active - max((l.active-wanted)*2/3/l.block, 1)*l.block
	l.combine(span.Of(l.locked, l.locked+keep), span.Of(l.locked, l.locked+count), r.vectors.Slice(0, keep, 0, count))
	moved := span.Of(l.locked+keep, l.locked+keep+next.Len())
	for i := range next.Len() {
		copy(l.row(moved.From+i), l.row(next.From+i))
	}
	clear(projected.Data)
	for i, value := range r.values[:keep] {
		projected.Row(i)[i] = float64(value * math.Abs(l.factor))
	}
	return moved
}
