package kernels

import (
	"slices"
	"strings"

	"github.com/ballast/ballast/internal/gen/asm"
)

// kernel describes the function, or list of functions, for one field of kernel.Set. In its signature, T stands for the
// element type.
type kernel struct {
	field, signature string
	emit             func(builder)
	variants         []func(builder) // instead of emit, for a field that is a list
	narrow           int             // how many of the first variants gain nothing from 512 bits, so that avx512 uses avx2's
}

const (
	pairSignature     = "(n int, x, y *T)"
	axpySignature     = "(n int, alpha T, x, y *T)"
	scaleSignature    = "(n int, alpha T, x *T)"
	reduceSignature   = "(n int, x *T) float64"
	panelSignature    = "(m, n int, alpha T, a *T, stride, growth int, x, y *T)"
	spreadSignature   = "(m, n int, alpha T, a *T, stride int, x, y *T)"
	mirrorSignature   = "(m, n int, alpha T, a *T, stride, growth int, x, y, xRows, yCols *T)"
	bandArguments     = "(m, n, from, to, step int, a *T, stride int, "
	bandSignature     = bandArguments + "alpha T, x, y *T)"
	triangleSignature = "(n int, alpha T, a *T, stride, growth int, x, y *T)"
	inPlaceSignature  = "(n int, a *T, stride, growth int, x *T, unit bool)"
	copySignature     = "(m, n int, src *T, srcStride int, dst *T, dstStride int)"
	gemmSignature     = "(n, k int, a *T, aRowStride, aColStride int, b *T, bRowStride, bTileStride int, " +
		"c *T, cStride int, alpha, beta T, readC, conjA, conjB bool)"
	chaseSignature   = "(count, n int, reflectors, a *T, stride int)"
	slabArguments    = "(m, from, to int, a *T, stride, before, after int, masks *byte, "
	listedArguments  = "(n int, rows *Row, index *int32, values *T, cols, readable, ahead, aheadStep int, "
	packedArguments  = "(n int, groups *Group, numbers *uint16, index *byte, values *T, ahead uintptr, aheadStep int, "
	rewriteArguments = "perRow *T, weighs, subtracts bool)"
)

// vectorKernels lists the level 1 kernels that also have a version for contiguous vectors in main memory.
func vectorKernels(e element) []kernel {
	all := slices.Concat(
		withStrides("axpy", axpySignature, axpy),
		withStrides("scal", scaleSignature, scal),
		withStrides("move", pairSignature, move)[1:],
		withStrides("dot", pairSignature+" T", dot(false)),
		withStrides("sumSquares", reduceSignature, sumSquares),
		withStrides("sumAbs", reduceSignature, sumAbs),
		withStrides("maxAbs", reduceSignature, maxAbs),
		[]kernel{{field: "stream", signature: "(n int, x, y *byte)", emit: stream}},
	)
	if e.isComplex() {
		return slices.Concat(all, withStrides("scalReal", scaleSignature, scalReal), withStrides("dotConj", pairSignature+" T", dot(true)))
	}
	if e.lane == 4 {
		all = append(all, kernel{field: "dotWide", signature: pairSignature + " float64", emit: dotWide})
	}
	return all
}

// catalog lists the kernels of one element type.
func catalog(t asm.Target, e element) []kernel {
	if isUncached(t) {
		return slices.DeleteFunc(vectorKernels(e), func(k kernel) bool { return k.narrow > 0 })
	}
	conjugates := func(variant func(conjugate bool) func(builder)) []func(builder) {
		return falseThenTrue(variant)[:e.parts]
	}
	var strips []func(bool) func(builder)
	for _, rows := range triangularHeights(t, e) {
		strips = append(strips, triangularStrip(rows))
	}
	all := slices.Concat(vectorKernels(e), withStrides("swap", pairSignature, swap), []kernel{
		{field: "indexOfMax", signature: "(n int, x *T) int", emit: indexOfMax},
		{field: "dotRows", signature: panelSignature, emit: dotRows},
		{field: "axpyRows", signature: panelSignature, variants: conjugates(axpyRows)},
		{field: "dotSpreadRows", signature: spreadSignature, emit: dotSpreadRows},
		{field: "axpySpreadRows", signature: spreadSignature, variants: conjugates(axpySpreadRows)},
		{field: "updateRows", signature: panelSignature, variants: conjugates(updateRows)},
		{field: "updateRowsTwice", signature: mirrorSignature, emit: updateRowsTwice},
		{field: "mirrorRows", signature: mirrorSignature, emit: mirrorRows},
		{field: "dotBand", signature: bandSignature, emit: dotBand, narrow: 1},
		{field: "axpyBand", signature: bandSignature, variants: conjugates(axpyBand), narrow: 2},
		{field: "mirrorBand", signature: bandArguments + "alpha T, x, y, xRows, yCols *T)", emit: mirrorBand, narrow: 1},
		{field: "addDiagonal", signature: "(n int, alpha T, a *T, stride int, x, y *T)", emit: addDiagonal, narrow: 1},
		{field: "mergeBand", signature: bandArguments + "beta T, readA bool, src *T, srcStride int)", emit: mergeBand},
		{
			field: "substitute", emit: substitute, narrow: 1,
			signature: "(n, k int, a *T, rowStride, termStride int, x *T, inc int, unit bool)",
		},
		{field: "mirrorTriangle", signature: triangleSignature, variants: falseThenTrue(mirrorTriangle)},
		{field: "updateTriangle", signature: triangleSignature, variants: falseThenTrue(updateTriangle(false), updateTriangle(true))},
		{
			field: "applyTriangle", signature: inPlaceSignature,
			variants: falseThenTrue(multiplyTriangle, multiplyTransposedTriangle, solveTriangle, solveTransposedTriangle),
		},
		{field: "eliminate", signature: slabArguments + "pivots *int) int", emit: eliminate, narrow: 1},
		{field: "householder", signature: slabArguments + "tau, work, gram *T, gramStride int) int", emit: householder, narrow: 1},
		{field: "cholesky", signature: "(n int, a *T, stride, rowBytes int)", emit: cholesky, narrow: 1},
		{
			field: "updateAndMultiply", variants: falseThenTrue(updateAndMultiply), narrow: 2,
			signature: "(from, to, left, right int, a *T, stride int, p, q, r, s, x, y, xRows, yCols *T, triangle bool)",
		},
		{field: "reflectRows", signature: chaseSignature, emit: reflectRows},
		{field: "reflectColumns", signature: chaseSignature, emit: reflectColumns, narrow: 1},
		{field: "copyRows", signature: copySignature, emit: copyRows, narrow: 1},
		{field: "packTiles", signature: copySignature, emit: packTiles},
		{field: "transpose", signature: copySignature, emit: transpose, narrow: 1},
		{field: "gemm", signature: gemmSignature, variants: variants(1, tiles[t.Name].rows/e.parts, gemm)},
		{
			field: "triangularStrip", variants: falseThenTrue(strips...),
			signature: "(n, k int, a *T, aRowStride, aColStride int, b *T, bRowStride int, unit, conjA bool)",
		},
	})
	if e.isComplex() {
		return append(all, kernel{field: "conjugate", signature: "(n int, x *T)", emit: conjugate})
	}
	all = append(all, withStrides("rotate", "(n int, x, y *T, h11, h12, h21, h22 T)", rotate)...)
	scatterIn := func(lane int) func(int, rowLoop) func(builder) {
		return func(vectors int, eachRow rowLoop) func(builder) { return scatter(lane, vectors, eachRow) }
	}
	all = append(all,
		kernel{field: "addAbs", signature: pairSignature + " float64", emit: addAbs, narrow: 1},
		kernel{field: "multiply", signature: pairSignature, emit: multiply},
		kernel{
			field: "dots", variants: []func(builder){dots(1), dots(2), dots(4)},
			signature: "(n, k int, a *T, aStride int, b *T, bStride int, c *T, cRowStride, cColStride int, " +
				"alpha, beta T, readC bool, ahead, drift int)",
		},
		kernel{
			field: "prefetchRows", emit: prefetchRows, narrow: 1,
			signature: "(n int, selected *int32, rows int, rowPtr *int64, index *int32, values *T)",
		},
		kernel{field: "chainRows", signature: "(m, n int, a *T, stride, gap int, v, sums, " + rewriteArguments, emit: chainRows},
		kernel{
			field: "chainPacked", narrow: 6, variants: []func(builder){
				chainPacked(1, false), chainPacked(2, false), chainPacked(4, false), chainPacked(1, true), chainPacked(2, true), chainPacked(4, true),
			},
			signature: packedArguments + "v *T, sums *float64, " + rewriteArguments,
		},
		kernel{field: "chainListed", signature: listedArguments + "v *T, sums *float64, " + rewriteArguments + " bool", emit: chainListed, narrow: 1},
		kernel{field: "prefetchAt", signature: "(n int, index *int32, x *T)", emit: prefetchAt, narrow: 1},
	)
	all = append(all, sparseKernels("gather", "T", gather)...)
	all = append(all, sparseKernels("scatter", "T", scatterIn(e.lane))...)
	all = append(all, kernel{
		field: "axpyShortRows", signature: "(m int, alpha T, a *T, stride int, x, y *T, lastLanes int)",
		variants: variants(1, (shortRowBytes+t.Width-1)/t.Width, axpyShortRows),
	}, kernel{
		field: "scatterTerms", signature: "(n int, terms *Term[T], rows, cols int, dense *T, denseStride int, z *T, zStride, lastLanes int) bool",
		narrow: 1, variants: variants(0, sparseVectors, func(vectors int) func(builder) { return scatter(e.lane, vectors, listedTerms) }),
	})
	if e.lane == 8 {
		const poles = "origin, slope, offset"
		all = append(all,
			kernel{field: "rotateRows", signature: "(count, n int, rotations, a *T, stride int)", emit: rotateRows, narrow: 1},
			kernel{field: "secularSums", signature: "(n int, x, y *T, " + poles + ", shift T, sums *T)", emit: secularSums, narrow: 1},
			kernel{field: "secularVector", signature: "(n int, x, y *T, " + poles + ", shift T, v *T) float64", emit: secularVector, narrow: 1},
			kernel{field: "secularProduct", signature: "(n int, x, origins, shifts *T, " + poles + " T) float64", emit: secularProduct, narrow: 1},
		)
	}
	if e.lane == 4 {
		all = append(all, kernel{field: "addWide", signature: "(n int, x *T, y *float64)", emit: addWide})
		all = append(all, sparseKernels("scatterWide", "float64", scatterIn(8))...)
	}
	return all
}

// sparseKernels lists the kernels of one sparse product: for CSR rows that are read in place (kernel.Rows), and for
// packed blocks (kernel.Packed). The variants go by the width of the dense operand, and for packed blocks then by the
// size of an index. kernel.Set relies on that order.
func sparseKernels(field, denseType string, product func(vectors int, eachRow rowLoop) func(builder)) []kernel {
	operands := "dense *" + denseType + ", denseStride int, z *" + denseType + ", zStride, lastLanes int, fresh, far bool)"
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

// falseThenTrue lists each kernel for both values of a flag.
func falseThenTrue(kernels ...func(bool) func(builder)) (all []func(builder)) {
	for _, k := range kernels {
		all = append(all, k(false), k(true))
	}
	return all
}

// withStrides lists a level 1 kernel, and then its version with an increment for each vector.
func withStrides(field, signature string, emit func(builder)) []kernel {
	increments := ", incX int)"
	if strings.Contains(signature, "y *T") {
		increments = ", incX, incY int)"
	}
	return []kernel{
		{field: field, signature: signature, emit: emit},
		{field: field + "Strided", signature: strings.Replace(signature, ")", increments, 1), emit: strided(emit), narrow: 1},
	}
}
