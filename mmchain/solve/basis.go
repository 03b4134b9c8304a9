package solve

import (
	"math"
	"math/rand/v2"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/dense"
	"github.com/ballast/ballast/internal/footprint"
	"github.com/ballast/ballast/internal/inside"
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/krylov"
	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/registry"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/scratch"
	"github.com/ballast/ballast/internal/span"
	"github.com/ballast/ballast/internal/stack"
	"github.com/ballast/ballast/internal/tuning"
	"github.com/ballast/ballast/lapack"
)

// basis is a list of long vectors, each a row. Its products are deep and narrow, so it cuts them along the vectors, by their
// length alone. Small matrices are in float64.
type basis[T blas.Float] struct {
	k         *kernel.Set[T] // on one thread
	n, stride int
	data      []T
	random    *rand.Rand
}

// basisStride is an odd number of cache lines, so that rows do not compete for the same sets of a cache.
func basisStride[T blas.Float](n int) int {
	line := 64 / scalar.Size[T]()
	return (n/line + 1 | 1) * line
}

// basisBytes returns the workspace for so many vectors, and the heap for products with a block of the given width.
func basisBytes[T blas.Float](vectors, n, width int) (workspace, heap int64) {
	const packing = 1 << 20
	perThread := footprint.Sum(packing, 2*inside.Bytes[T](vectors, min(n, tuning.BasisChunk)))
	return inside.Bytes[T](vectors, basisStride[T](n)), footprint.Sum(
		footprint.Product(int64(min(pool.Threads(), basisPieces(n))), perThread), inside.Bytes[float64](basisPieces(n), vectors, width))
}

func basisPieces(n int) int { return min(n/(2*tuning.BasisChunk)+1, tuning.MostBasisPieces) }

func newBasis[T blas.Float](work *inside.Workspace, vectors, n int, seed uint64) *basis[T] {
	q := &basis[T]{k: registry.Kernels[T]().Until(nil), n: n, stride: basisStride[T](n), random: rand.New(rand.NewPCG(seed, 0))}
	q.k.MostThreads, q.data = 1, inside.Take[T](work, vectors*q.stride)
	return q
}

func (q *basis[T]) row(i int) []T { return q.data[i*q.stride:][:q.n] }

func (q *basis[T]) rows(s span.Span) blas.Matrix[T] {
	return blas.Matrix[T]{Rows: s.Len(), Cols: q.n, Stride: q.stride, Data: q.data[s.From*q.stride:]}
}

func (q *basis[T]) randomise(i int) {
	row := q.row(i)
	for j := range row {
		row[j] = T(q.random.Float64() - 0.5)
	}
}

// chunks is a job whose pieces are runs of the vectors' elements.
type chunks struct {
	n, pieces int
	do        func(piece int, elements span.Span)
}

func (c *chunks) Do(piece int) {
	own := span.Split(c.n, 64, piece, c.pieces)
	for from := own.From; from < own.To; from += tuning.BasisChunk {
		c.do(piece, span.Of(from, min(from+tuning.BasisChunk, own.To)))
	}
}

// sweep may first set the rows changed to C times the rows used, and returns the products of the rows against with the
// rows changed. Either of used and against may be empty. The two steps share one reading of the vectors.
func (q *basis[T]) sweep(changed, used span.Span, c blas.Matrix[float64], against span.Span) blas.Matrix[float64] {
	width, pieces, size := changed.Len(), basisPieces(q.n), against.Len()*changed.Len()
	factors, partials := make([]T, len(c.Data)), make([]float64, pieces*size)
	for i, value := range c.Data {
		factors[i] = T(value)
	}
	job := &chunks{q.n, pieces, func(piece int, elements span.Span) {
		from := func(s span.Span) []T { return q.data[s.From*q.stride+elements.From:] }
		length := elements.Len()
		buffer := scratch.Get[T](max(width*length, size))
		defer scratch.Put(buffer)
		if !used.IsEmpty() {
			dense.Gemm(q.k, blas.NoTrans, blas.NoTrans, width, length, used.Len(), 1, factors, c.Stride, from(used), q.stride, 0, buffer, length)
			for i := range width {
				copy(from(changed)[i*q.stride:], buffer[i*length:][:length])
			}
		}
		if size > 0 {
			dense.Gemm(q.k, blas.NoTrans, blas.Trans, against.Len(), width, length, 1, from(against), q.stride, from(changed), q.stride, 0, buffer, width)
			for i, term := range buffer[:size] {
				partials[piece*size+i] += float64(term)
			}
		}
	}}
	stack.Escape(job)
	pool.Run(job, pieces, pool.Plan(dense.ProductNanos[T](used.Len()+against.Len(), max(width, 8), q.n)))
	for piece := 1; piece < pieces; piece++ {
		blas.Axpy(1, partials[piece*size:][:size], partials[:size])
	}
	return inside.Compact(against.Len(), width, partials)
}

// dots returns the products of the rows against with the rows of block.
func (q *basis[T]) dots(block, against span.Span) blas.Matrix[float64] {
	return q.sweep(block, span.Span{}, blas.Matrix[float64]{}, against)
}

// combine sets the rows changed to C times the rows used.
func (q *basis[T]) combine(changed, used span.Span, c blas.Matrix[float64]) {
	q.sweep(changed, used, c, span.Span{})
}

// projection is a block's products with some orthonormal rows before it, and what follows for the rest of the block.
type projection struct {
	along blas.Matrix[float64] // has a row for each of those rows
	// rest is the Gram matrix of the block without its parts along them. lengths are those of the whole block.
	rest    blas.Matrix[float64]
	lengths []float64
}

// newProjection takes the block's products with those rows, and then with itself.
func newProjection(dots blas.Matrix[float64]) (p projection, err error) {
	width := dots.Cols
	p.along, p.rest = dots.Slice(0, dots.Rows-width, 0, width), dots.Slice(dots.Rows-width, dots.Rows, 0, width)
	for j := range width {
		if p.lengths = append(p.lengths, math.Sqrt(p.rest.Row(j)[j])); !scalar.IsFinite(p.lengths[j]) {
			return p, krylov.ErrOverflow
		}
	}
	blas.Gemm(blas.Trans, blas.NoTrans, -1, p.along, p.along, 1, p.rest)
	return p, nil
}

// orthonormalise turns block into keep rows that are orthonormal, also to all rows before them, and that span what it adds to
// those. Where it adds fewer directions, the others are random. p is its projection on all those rows.
//
// The eigenvectors of the block's Gram matrix give orthonormal rows in one sweep, unless some direction is nearly lost in
// cancellation. Then that is repeated.
func (q *basis[T]) orthonormalise(block span.Span, keep int, p projection) (err error) {
	const (
		sound, usable = 0.1, 1e-3 // least eigenvalues, for rows of length 1, that need no second round, or none on the other rows
		mostRounds    = 12        // three or four are enough for any finite block
	)
	lost := float64(64 * scalar.Epsilon[T]() * float64(block.Len()))
	for round := range mostRounds {
		c, values, removed, err := p.whitening(keep, lost)
		if err != nil {
			return err
		}
		used, against := span.Of(block.From-p.along.Rows, block.To), span.Of(0, block.From+keep)
		switch block.To = block.From + keep; {
		case values[0] >= sound:
			q.combine(block, used, c)
			return nil
		case values[0] >= usable && removed <= values[0]:
			against.From = block.From
		}
		dots, isReplaced := q.sweep(block, used, c, against), false
		for i, value := range values {
			// What is left of a lost direction is rounding errors, which may still hold something. If twice, they do not.
			if value <= lost && (round > 0 || dots.Row(dots.Rows - keep + i)[i] == 0) {
				q.randomise(block.From + i)
				isReplaced = true
			}
		}
		if isReplaced {
			dots = q.dots(block, against)
		}
		if p, err = newProjection(dots); err != nil {
			return err
		}
	}
	return krylov.ErrOverflow
}

// whitening returns the coefficients, on the earlier rows and then on the block, of its keep strongest directions. values are their
// squared lengths, rising, for a block scaled to rows of length 1. removed is the squared length of the parts along the earlier rows.
func (p *projection) whitening(keep int, lost float64) (c blas.Matrix[float64], values []float64, removed float64, err error) {
	width, earlier := len(p.lengths), p.along.Rows
	scaled := blas.NewMatrix[float64](width, width)
	for i, length := range p.lengths {
		for j, other := range p.lengths {
			if length > 0 && other > 0 {
				scaled.Row(i)[j] = p.rest.Row(i)[j] / length / other
			}
		}
		removed += 1 - scaled.Row(i)[i]
	}
	var eigen lapack.EigenSym[float64]
	if err := eigen.Factorize(scaled); err != nil {
		return c, nil, 0, err
	}
	vectors, c := eigen.Vectors(), blas.NewMatrix[float64](keep, earlier+width)
	values = eigen.Values()[width-keep:]
	for i, value := range values {
		for j, length := range p.lengths {
			if length > 0 {
				c.Row(i)[earlier+j] = vectors.Row(j)[width-keep+i] / length / math.Sqrt(max(value, lost))
			}
		}
	}
	blas.Gemm(blas.NoTrans, blas.Trans, -1, c.Slice(0, keep, earlier, earlier+width), p.along, 0, c.Slice(0, keep, 0, earlier))
	return c, values, removed, nil
}
