package dense

import (
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/scratch"
	"github.com/ballast/ballast/internal/span"
	"github.com/ballast/ballast/internal/tuning"
)

// streamingNanos estimates the time to read or write m×n elements.
func streamingNanos[T scalar.Number](m, n int) float64 {
	return float64(float64(m) * float64(n) * float64(scalar.Size[T]()) * tuning.NanosPerByte)
}

// isShort reports whether vectors are contiguous and take a single kernel call.
func isShort[T scalar.Number](n, incX, incY int) bool {
	return incX == 1 && incY == 1 && n <= ShortLength[T]()
}

// ShortLength is the most contiguous elements that go straight to a kernel.
func ShortLength[T scalar.Number]() int { return tuning.ShortBytes / scalar.Size[T]() }

// pieceLength cuts a vector into an even number of nearly equal pieces, so that a few still share out fairly.
func pieceLength[T scalar.Number](n int) int {
	pieces := max(min(span.CeilDiv(n, ShortLength[T]()), tuning.FewVectorPieces), span.CeilDiv(n, tuning.ChunkBytes/scalar.Size[T]()))
	pieces = min(span.RoundUp(pieces, 2), tuning.MaxVectorPieces)
	return span.RoundUp(span.CeilDiv(n, pieces), tuning.PieceUnitBytes/scalar.Size[T]())
}

// Plan is pool.Plan for work on the given kernels.
func Plan[T scalar.Number](k *kernel.Set[T], nanos float64) pool.Team {
	if nanos < k.LeastShared {
		return pool.Team{}
	}
	team := pool.Plan(nanos)
	if k.MostThreads > 0 {
		team.Helpers = min(team.Helpers, k.MostThreads-1)
	}
	return team
}

type vectorOp int

const (
	opAxpy vectorOp = iota
	opCopy
	opStream
	opSwap
	opRotate
	opScal
	opDot
	opDotConj
	opDotWide
	opAsum
	opSquares
	opMax
)

// longVectors is a level 1 operation on vectors too long for one kernel call. They are cut into pieces, which threads
// share, and each piece into chunks, one for each kernel call.
type longVectors[T scalar.Number] struct {
	op            vectorOp
	k             *kernel.Set[T]
	n, incX, incY int
	x, y          []T // y is nil, and incY zero, for an operation on one vector
	factors       [4]T
	length        int          // of a piece
	partial       []complex128 // a reduction's result for each piece
}

// update runs the operation on every piece.
func (v longVectors[T]) update() {
	v.length = pieceLength[T](v.n)
	bytes := float64(v.n) * float64(scalar.Size[T]())
	if v.y != nil {
		bytes *= 2
	}
	if v.isStrided() {
		bytes *= 2
	} else if bytes > 2*tuning.UncachedBytes && v.op != opSwap && v.op != opRotate { // those write both vectors, and gain nothing
		v.k = v.k.Uncached()
	}
	pool.Run(&v, span.CeilDiv(v.n, v.length), Plan(v.k, float64(bytes*tuning.NanosPerByte)))
}

func (v *longVectors[T]) isStrided() bool { return v.incX != 1 || v.y != nil && v.incY != 1 }

// results returns each piece's result, in scratch memory.
func (v longVectors[T]) results() []complex128 {
	partial := scratch.Get[complex128](span.CeilDiv(v.n, pieceLength[T](v.n)))
	v.partial = partial
	v.update()
	return partial
}

func (v longVectors[T]) reduce() (total complex128) {
	partial := v.results()
	for _, sum := range partial {
		total += sum
	}
	scratch.Put(partial)
	return total
}

func (v *longVectors[T]) Do(piece int) {
	var result complex128
	from, chunk := piece*v.length, tuning.ChunkBytes/scalar.Size[T]()
	if v.isStrided() {
		chunk = tuning.StridedChunk
	}
	for left := min(v.length, v.n-from); left > 0; {
		n := min(left, chunk)
		x, y := v.part(v.x, v.incX, from, n), v.part(v.y, v.incY, from, n)
		var term complex128
		if v.isStrided() {
			term = v.strided(n, x, y)
		} else {
			term = v.contiguous(x[:n], y)
		}
		if v.op == opMax {
			result = complex(max(real(result), real(term)), 0)
		} else {
			result += term
		}
		from, left = from+n, left-n
	}
	if v.partial != nil {
		v.partial[piece] = result
	}
}

// part returns elements [from, from+n) of a vector.
func (v *longVectors[T]) part(x []T, inc, from, n int) []T {
	if inc < 0 {
		return x[(from+n-v.n)*inc:]
	}
	return x[from*inc:]
}

// contiguous does one chunk, and returns its share of a reduction.
func (v *longVectors[T]) contiguous(x, y []T) complex128 {
	switch k, f := v.k, &v.factors; v.op {
	case opAxpy:
		k.Axpy(f[0], x, y)
	case opCopy:
		copy(y, x)
	case opStream:
		k.Stream(x, y)
	case opSwap:
		k.Swap(x, y)
	case opRotate:
		k.Rotate(x, y, f[0], f[1], f[2], f[3])
	case opScal:
		scale(k, f[0], x)
	case opDot:
		return scalar.Wide(k.Dot(x, y))
	case opDotConj:
		return scalar.Wide(k.DotConj(x, y))
	case opDotWide:
		return complex(k.DotWide(x, y), 0)
	case opAsum:
		return complex(k.SumAbs(x), 0)
	case opSquares:
		return complex(k.SumSquares(x), 0)
	case opMax:
		return complex(k.MaxAbs(x), 0)
	}
	return 0
}

// strided does one chunk. That is now short enough for the exported routine to take in one kernel call.
func (v *longVectors[T]) strided(n int, x, y []T) complex128 {
	switch k, f := v.k, &v.factors; v.op {
	case opAxpy:
		Axpy(k, n, f[0], x, v.incX, y, v.incY)
	case opCopy, opStream:
		Copy(k, n, x, v.incX, y, v.incY)
	case opSwap:
		Swap(k, n, x, v.incX, y, v.incY)
	case opRotate:
		Rotate(k, n, x, v.incX, y, v.incY, f[0], f[1], f[2], f[3])
	case opScal:
		Scal(k, n, f[0], x, v.incX)
	case opDot:
		return scalar.Wide(Dot(k, n, x, v.incX, y, v.incY))
	case opDotConj:
		return scalar.Wide(DotConj(k, n, x, v.incX, y, v.incY))
	case opDotWide:
		return complex(DotWide(k, n, x, v.incX, y, v.incY), 0)
	case opAsum:
		return complex(Asum(k, n, x, v.incX), 0)
	case opSquares:
		return complex(sumSquares(k, n, x, v.incX), 0)
	case opMax:
		return complex(k.MaxAbsStrided(n, x, v.incX), 0)
	}
	return 0
}
