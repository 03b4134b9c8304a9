package kernels

import "github.com/ballast/ballast/internal/gen/asm"

// kernel is one field of kernel.Set. Its signature writes T for the element type.
type kernel struct {
	field, signature string
	emit             func(builder)
	variants         []func(builder) // instead of emit, for a field that is a list
	narrow           int             // the first narrow functions gain nothing from 512 bits: avx512 takes avx2's
}

const (
	pairSignature   = "(n int, x, y *T)"
	scaleSignature  = "(n int, alpha T, x *T)"
	reduceSignature = "(n int, x *T) float64"
	panelSignature  = "(m, n int, alpha T, a *T, stride, growth int, x, y *T)"
	mirrorSignature = "(m, n int, alpha T, a *T, stride, growth int, x, y, xRows, yCols *T)"
	copySignature   = "(m, n int, src *T, srcStride int, dst *T, dstStride int)"
	gemmSignature   = "(n, k int, a *T, aRowStride, aColStride int, b *T, bRowStride, bTileStride int, " +
		"c *T, cStride int, alpha, beta T, readC bool)"
	listedArguments = "(n int, rows *Row, index *int32, values *T, cols, ahead, aheadStep int, "
	packedArguments = "(n int, groups *Group, numbers *uint16, index *byte, values *T, ahead uintptr, aheadStep int, "
)

// catalog lists the kernels of one element type.
func catalog(t asm.Target, e element) []kernel {
	all := []kernel{
		{field: "axpy", signature: "(n int, alpha T, x, y *T)", emit: axpy},
		{field: "scal", signature: scaleSignature, emit: scal},
		{field: "divReal", signature: scaleSignature, emit: byReal(asm.Div)},
		{field: "swap", signature: pairSignature, emit: swap},
		{field: "dot", signature: pairSignature + " T", emit: dot(false)},
		{field: "sumSquares", signature: reduceSignature, emit: sumSquares},
		{field: "sumAbs", signature: reduceSignature, emit: sumAbs},
		{field: "maxAbs", signature: reduceSignature, emit: maxAbs},
		{field: "dotRows", signature: panelSignature, emit: dotRows},
		{field: "axpyRows", signature: panelSignature, emit: axpyRows},
		{field: "updateRows", signature: panelSignature, emit: updateRows},
		{field: "dotBand", signature: panelSignature, emit: dotBand, narrow: 1},
		{field: "axpyBand", signature: panelSignature, emit: axpyBand, narrow: 1},
		{field: "mirrorRows", signature: mirrorSignature, emit: mirrorRows},
		{field: "packTiles", signature: copySignature, emit: packTiles},
		{field: "transpose", signature: copySignature, emit: transpose, narrow: 1},
		{field: "gemm", signature: gemmSignature, variants: variants(1, tiles[t.Name].rows/e.parts, gemm)},
	}
	if e.isComplex() {
		return append(all,
			kernel{field: "scalReal", signature: scaleSignature, emit: byReal(asm.Mul)},
			kernel{field: "conjugate", signature: "(n int, x *T)", emit: conjugate},
			kernel{field: "dotConj", signature: pairSignature + " T", emit: dot(true)},
		)
	}
	scatterIn := func(lane int) func(int, rowLoop) func(builder) {
		return func(vectors int, eachRow rowLoop) func(builder) { return scatter(lane, vectors, eachRow) }
	}
	all = append(all,
		kernel{field: "rotate", signature: "(n int, x, y *T, h11, h12, h21, h22 T)", emit: rotate},
		kernel{
			field: "prefetchRows", emit: prefetchRows, narrow: 1,
			signature: "(n int, selected *int32, rows int, rowPtr *int64, index *int32, values *T)",
		},
		kernel{field: "prefetchAt", signature: "(n int, index *int32, x *T)", emit: prefetchAt, narrow: 1},
	)
	all = append(all, sparseKernels("gather", "T", gather)...)
	all = append(all, sparseKernels("scatter", "T", scatterIn(e.lane))...)
	if e.lane == 4 {
		all = append(all,
			kernel{field: "dotWide", signature: pairSignature + " float64", emit: dotWide},
			kernel{field: "addWide", signature: "(n int, x *T, y *float64)", emit: addWide},
		)
		all = append(all, sparseKernels("scatterWide", "float64", scatterIn(8))...)
	}
	return all
}

// sparseKernels lists one product's kernels for borrowed rows and for packed ones, in the order that kernel.Set gives.
func sparseKernels(field, denseType string, product func(vectors int, eachRow rowLoop) func(builder)) []kernel {
	operands := "dense *" + denseType + ", denseStride int, z *" + denseType + ", zStride, lastLanes int)"
	listed := kernel{field: field, signature: listedArguments + operands + " bool", narrow: 1}
	packed := kernel{field: field + "Packed", signature: packedArguments + operands, narrow: 3}
	for vectors := range sparseVectors + 1 {
		listed.variants = append(listed.variants, product(vectors, listedRows))
		for _, indexBytes := range []int{1, 2, 4} {
			packed.variants = append(packed.variants, product(vectors, groupedRows(indexBytes)))
		}
	}
	return []kernel{listed, packed}
}

func variants(from, to int, variant func(int) func(builder)) (all []func(builder)) {
	for i := from; i <= to; i++ {
		all = append(all, variant(i))
	}
	return all
}
