package dense

import (
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/span"
	"github.com/ballast/ballast/internal/strided"
	"github.com/ballast/ballast/internal/tuning"
)

// packsA reports whether a step of A is copied, if it is to serve so many columns.
func (p *product[T]) packsA(cols, step int) bool {
	return p.weights != nil || p.a.Transposed && !fitsCache(p.k, p.a, step) && cols > 2*p.k.TileCols
}

// packsB reports whether a step of B is copied, if it is to serve so many rows.
func (p *product[T]) packsB(rows, step int) bool {
	return p.b.Transposed || !fitsCache(p.k, p.b, step) && !p.streamsB && (rows > p.k.TileRows || step > 2*tuning.StreamedDepth)
}

func fitsCache[T scalar.Number](k *kernel.Set[T], v strided.View[T], step int) bool {
	size := scalar.Size[T]()
	return v.Stride <= k.TileCols || v.Stride <= tuning.UnpackedBytes/size && v.Stride*step*size <= tuning.UnpackedBytes
}

// packRows copies a block of the transposed A to dst, times its weights.
func (p *product[T]) packRows(rows, cols span.Span, dst strided.View[T]) {
	pool.NoteCopy(rows.Len() * cols.Len() * scalar.Size[T]())
	a := p.a.From(rows.From, cols.From)
	Transpose(p.k, cols.Len(), rows.Len(), a.Data, a.Stride, dst.Data, dst.Stride)
	for row := 0; p.weights != nil && row < rows.Len(); row++ {
		multiplyChunk(p.k, p.weights[cols.From:cols.To], dst.Data[row*dst.Stride:])
	}
}

// paddedStride returns a stride for n elements that is an odd number of cache lines, so that rows use different sets.
func paddedStride[T scalar.Number](n int) int {
	line := 64 / scalar.Size[T]()
	return (span.CeilDiv(n, line) | 1) * line
}

func packTiles[T scalar.Number](k *kernel.Set[T], depth, n int, b strided.View[T], packed []T) {
	pool.NoteCopy(depth * n * scalar.Size[T]())
	if b.Transposed {
		for j := 0; j < n; j += k.TileCols {
			k.Transpose(min(k.TileCols, n-j), depth, b.Data[j*b.Stride:], b.Stride, packed[j*depth:], k.TileCols)
		}
	} else {
		k.PackTiles(depth, n, b.Data, b.Stride, packed)
	}
}
