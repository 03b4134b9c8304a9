package mmchain

import (
	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/registry"
	"github.com/ballast/ballast/internal/rowblock"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/scratch"
)

// This file is the plain chain on a packed X whose v and accumulator outgrow the cache. During a partition its slot holds both, in pairs,
// so that an entry finds them in one cache line. The arithmetic is that of wave.go, so this changes no bit.

// chainInPairs passes over some blocks, and leaves their sum at the start of pairs.
func (p *pass[T]) chainInPairs(blocks *packedReader[T], from, to int, pairs []float64) {
	v, firstRows := p.v.Data[:p.op.cols], p.op.layout.blocks
	pairWithZeros(pairs, v)
	for block := from; block < to && p.mayGoOn(); block++ {
		at := visit{Visit: rowblock.Once(block), rows: rowRange{firstRows[block], firstRows[block+1]}}
		switch b, full, err := blocks.fetch(block); {
		case err != nil:
			p.note(err)
		case full.Data == nil:
			b.ChainPaired(p.k, registry.Kernels[float64](), v, p.kernelRewrite().From(at.rows.from), pairs)
		default: // the dense kernels need the sums for its columns side by side
			z := scratch.Get[T](at.height())
			unpair(pairs, full.Cols)
			p.note(p.block(blocks, at, z, pairs[:len(v)], nil))
			pairWithSums(pairs, v[:full.Cols])
			scratch.Put(z)
		}
		p.report(blocks, at.height())
	}
	unpair(pairs, len(v))
}

func pairWithZeros[T blas.Float](pairs []float64, v []T) {
	elements, step := memory.As[T](memory.BytesOf(pairs)), 8/scalar.Size[T]()
	for j, value := range v {
		pairs[2*j], elements[(2*j+1)*step] = 0, value
	}
}

// pairWithSums undoes unpair.
func pairWithSums[T blas.Float](pairs []float64, v []T) {
	elements, step := memory.As[T](memory.BytesOf(pairs)), 8/scalar.Size[T]()
	for j := len(v) - 1; j >= 0; j-- {
		pairs[2*j] = pairs[j]
		elements[(2*j+1)*step] = v[j]
	}
}

// unpair moves the first n sums to the start. The later pairs stay as they are.
func unpair(pairs []float64, n int) {
	for j := range pairs[:n] {
		pairs[j] = pairs[2*j]
	}
}
