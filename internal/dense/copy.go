package dense

import (
	"gonum.org/v1/gonum/blas"

	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/scratch"
	"github.com/ballast/ballast/internal/span"
	"github.com/ballast/ballast/internal/strided"
	"github.com/ballast/ballast/internal/tuning"
)

// Copy: y = x. The two may overlap in any way, since gonum's mat shifts a vector within its own memory with it.
func Copy[T scalar.Number](k *kernel.Set[T], n int, x []T, incX int, y []T, incY int) {
	switch {
	case isShort[T](n, incX, incY):
		copy(y, x[:n])
	case incX == incY && n <= tuning.StridedChunk:
		inc := safeIncrement(n, x, y, incX)
		k.CopyStrided(n, x, inc, y, inc)
	case memory.Intersect(x, y) && Interleave(n, x, incX, y, incY):
		copyInterleaved(k, n, x, incX, y, incY)
	case n <= tuning.StridedChunk:
		k.CopyStrided(n, x, incX, y, incY)
	default:
		op := opCopy
		if incX == 1 && incY == 1 && n > tuning.UncachedBytes/scalar.Size[T]() {
			op = opStream
		}
		longVectors[T]{op: op, k: k, n: n, x: x, incX: incX, y: y, incY: incY}.update()
	}
}

// Interleave reports whether two vectors of n ≥ 1 elements reach into each other's memory. They may then share elements.
func Interleave[T scalar.Number](n int, x []T, incX int, y []T, incY int) bool {
	return memory.Intersect(x[:1+(n-1)*max(incX, -incX)], y[:1+(n-1)*max(incY, -incY)])
}

// safeIncrement returns inc or −inc, for a copy between vectors that both have it. If y starts within x, the copy must go
// from the far end, as memmove does.
func safeIncrement[T scalar.Number](n int, x, y []T, inc int) int {
	step := max(inc, -inc)
	if uint(memory.Distance(x, y)) <= uint((n-1)*step*scalar.Size[T]()) {
		return -step
	}
	return step
}

// copyInterleaved reads each element of x before anything is written over it.
func copyInterleaved[T scalar.Number](k *kernel.Set[T], n int, x []T, incX int, y []T, incY int) {
	if incX != incY { // no order is safe for all such pairs
		saved := copyOf(k, n, x, incX)
		Copy(k, n, saved, 1, y, incY)
		scratch.Put(saved)
		return
	}
	step := max(incX, -incX)
	if step == 1 {
		copy(y, x[:n])
		return
	}
	inc := safeIncrement(n, x, y, incX)
	for done := 0; done < n; done += tuning.StridedChunk {
		count, from := min(tuning.StridedChunk, n-done), done
		if inc < 0 {
			from = n - done - count
		}
		k.CopyStrided(count, x[from*step:], inc, y[from*step:], inc)
	}
}

// matrixCopy is B = op(A), cut into bands of B's rows, and long bands into parts.
type matrixCopy[T scalar.Number] struct {
	k                 *kernel.Set[T]
	m, n, ldb         int
	bandHeight, parts int
	a                 strided.View[T]
	b                 []T
}

// CopyMatrix: B = op(A), for an m×n B that shares no element with A.
func CopyMatrix[T scalar.Number](k *kernel.Set[T], t blas.Transpose, m, n int, a []T, lda int, b []T, ldb int) {
	const leastHeight = 32 // so that a transposing band reads whole cache lines of A
	height := span.RoundUp(span.CeilDiv(tuning.ChunkBytes/scalar.Size[T](), n), leastHeight)
	job := matrixCopy[T]{k: k, m: m, n: n, ldb: ldb, bandHeight: height, parts: span.CeilDiv(n, tuning.ChunkBytes/scalar.Size[T]()), a: strided.Of(t, a, lda), b: b}
	pool.Run(&job, span.CeilDiv(m, height)*job.parts, Plan(k, streamingNanos[T](m, 2*n)))
}

func (c *matrixCopy[T]) Do(piece int) {
	first, cols := piece/c.parts*c.bandHeight, span.Split(c.n, 16, piece%c.parts, c.parts)
	height, width := min(c.bandHeight, c.m-first), cols.Len()
	a, b := c.a.From(first, cols.From), c.b[first*c.ldb+cols.From:]
	switch {
	case a.Transposed:
		Transpose(c.k, width, height, a.Data, a.Stride, b, c.ldb)
	case width*scalar.Size[T]() <= tuning.CopiedRowBytes:
		c.k.CopyRows(height, width, a.Data, a.Stride, b, c.ldb)
	default:
		for i := range height {
			Copy(c.k, width, a.Data[i*a.Stride:], 1, b[i*c.ldb:], 1)
		}
	}
	for i := 0; a.Conj && i < height; i++ {
		Conjugate(c.k, b[i*c.ldb:][:width])
	}
}
