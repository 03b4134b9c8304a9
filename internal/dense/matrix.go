package dense

import (
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/span"
	"github.com/ballast/ballast/internal/tuning"
)

// Transpose: dst = srcᵀ, for an m×n src. It takes a block at a time, to bound the kernel's run.
func Transpose[T scalar.Number](k *kernel.Set[T], m, n int, src []T, srcStride int, dst []T, dstStride int) {
	if m*n <= tuning.PanelElements {
		k.Transpose(m, n, src, srcStride, dst, dstStride)
		return
	}
	width := min(n, tuning.StridedChunk)
	height := span.RoundUp(tuning.PanelElements/width, 8)
	for i := 0; i < m; i += height {
		for j := 0; j < n; j += width {
			k.Transpose(min(height, m-i), min(width, n-j), src[i*srcStride+j:], srcStride, dst[j*dstStride+i:], dstStride)
		}
	}
}

// MirrorUpper copies the upper triangle of an n×n matrix to the lower.
func MirrorUpper[T scalar.Number](k *kernel.Set[T], n int, a []T, lda int) {
	const band = 16
	for i := 0; i < n; i += band {
		end := min(i+band, n)
		if i > 0 {
			Transpose(k, i, end-i, a[i:], lda, a[i*lda:], lda)
		}
		for row := i; row < end; row++ {
			for col := i; col < row; col++ {
				a[row*lda+col] = a[col*lda+row]
			}
		}
	}
}

// ScaleRows: A = diag(d)·A, for a compact real A with so many columns. Unlike Scal, it multiplies by zero too.
func ScaleRows[T scalar.Number](k *kernel.Set[T], cols int, d, a []T) {
	for from := 0; cols == 1 && from < len(d); from += ShortLength[T]() {
		multiplyChunk(k, d[from:min(from+ShortLength[T](), len(d))], a[from:])
	}
	for i := 0; cols > 1 && i < len(d); i++ {
		for j := 0; j < cols; j += ShortLength[T]() {
			scalChunk(k, d[i], a[i*cols+j:][:min(ShortLength[T](), cols-j)])
		}
	}
}

// These stay calls, so that the loops around them have preemption points.

//go:noinline
func multiplyChunk[T scalar.Number](k *kernel.Set[T], x, y []T) { k.Multiply(x, y) }

//go:noinline
func scalChunk[T scalar.Number](k *kernel.Set[T], alpha T, x []T) { k.Scal(alpha, x) }

// half selects the elements of a square matrix that a routine may touch.
type half int

const (
	whole half = iota
	upperHalf
	lowerHalf
)

func halfOf(upper bool) half {
	if upper {
		return upperHalf
	}
	return lowerHalf
}

// of returns those of cols that row i has.
func (h half) of(i int, cols span.Span) span.Span {
	switch h {
	case upperHalf:
		cols.From = min(max(cols.From, i), cols.To)
	case lowerHalf:
		cols.To = max(min(cols.To, i+1), cols.From)
	case whole:
	}
	return cols
}

// bandOf returns the half's part of the m×n block of C whose first element is (i, j).
func bandOf[T scalar.Number](h half, i, j, m, n int, block []T, stride int) kernel.Band[T] {
	from, to := -m, n
	switch h {
	case upperHalf:
		from = i - j
	case lowerHalf:
		to = i - j + 1
	case whole:
	}
	return kernel.Band[T]{Data: block, Rows: m, Cols: n, From: from, To: to, Stride: stride}
}

// scaleMatrix: C = beta·C.
func scaleMatrix[T scalar.Number](k *kernel.Set[T], h half, m, n int, beta T, c []T, ldc int) {
	switch {
	case beta == 1:
	case h == whole && ldc == n:
		Scal(k, m*n, beta, c, 1)
	default:
		team := Plan(k, streamingNanos[T](m, n))
		job := scaling[T]{k: k, half: h, m: m, n: n, beta: beta, c: c, ldc: ldc, bands: min(m, 1+tuning.PiecesEach*team.Helpers)}
		pool.Run(&job, job.bands, team)
	}
}

type scaling[T scalar.Number] struct {
	k                *kernel.Set[T]
	half             half
	m, n, ldc, bands int
	beta             T
	c                []T
}

func (s *scaling[T]) Do(band int) {
	for i, end := span.Edge(s.m, band, s.bands), span.Edge(s.m, band+1, s.bands); i < end; i++ {
		cols := s.half.of(i, span.Of(0, s.n))
		Scal(s.k, cols.Len(), s.beta, s.c[i*s.ldc+cols.From:], 1)
	}
}
