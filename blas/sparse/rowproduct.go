package sparse

import (
	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/tuning"
)

// rowProduct is one thread's workspace for products of a sparse row with B.
//
// The rows of B that it selects are short, and the end of each is a branch that cannot be predicted. So their terms are first
// listed one after another, and each later step is one long loop over the list.
// Those loops stay calls, which lets the compiler keep their variables in registers.
type rowProduct[T blas.Float] struct {
	b       *CSR[T]
	columns *columnSet // empty between rows
	listed  Vector[T]  // room for the list
	_       [128]byte  // threads share no cache line
}

// copiedColumns are listed together, even if the row has fewer. The next row's overwrite the others.
const copiedColumns = 16

func newRowProduct[T blas.Float](b *CSR[T]) *rowProduct[T] {
	room := min(b.NNZ(), tuning.ListedTerms)
	return &rowProduct[T]{b: b, columns: newColumnSet(b.cols), listed: Vector[T]{make([]int32, room+copiedColumns), make([]T, room)}}
}

// listColumns returns the columns of the first few selected rows of B, and the rest of the selection.
//
//go:noinline
func (r *rowProduct[T]) listColumns(selected []int32) (columns, rest []int32) {
	rowPtr, colIdx, list, n := r.b.rowPtr, r.b.colIdx, r.listed.Indices, 0
	for e, k := range selected {
		row := colIdx[rowPtr[k]:rowPtr[k+1]]
		switch {
		case n+len(row) > len(r.listed.Values) && e == 0:
			return row, selected[1:]
		case n+len(row) > len(r.listed.Values):
			return list[:n], selected[e:]
		case len(row) <= copiedColumns && cap(row) >= copiedColumns:
			group := [copiedColumns]int32(row[:copiedColumns])
			*(*[copiedColumns]int32)(list[n:]) = group
		default:
			copy(list[n:], row)
		}
		n += len(row)
	}
	return list[:n], nil
}

// listTerms is listColumns for x·B. The terms are factor times their values.
//
//go:noinline
func (r *rowProduct[T]) listTerms(x Vector[T]) (terms Vector[T], factor T, rest Vector[T]) {
	rowPtr, colIdx, values, products, n := r.b.rowPtr, r.b.colIdx, r.b.values, r.listed.Values, 0
	columns := r.listed.Indices[:len(products)]
	for e, k := range x.Indices {
		row, factor := colIdx[rowPtr[k]:rowPtr[k+1]], x.Values[e]
		own := values[rowPtr[k]:][:len(row)]
		switch {
		case n+len(row) > len(products) && e == 0:
			return Vector[T]{row, own}, factor, x.slice(1, len(x.Indices))
		case n+len(row) > len(products):
			return r.listed.slice(0, n), 1, x.slice(e, len(x.Indices))
		}
		toColumns, toProducts := columns[n:][:len(row)], products[n:][:len(row)]
		for f, j := range row {
			toColumns[f], toProducts[f] = j, T(factor*own[f])
		}
		n += len(row)
	}
	return r.listed.slice(0, n), 1, Vector[T]{}
}

// count returns the number of columns in the selected rows of B.
func (r *rowProduct[T]) count(selected []int32) (n int64) {
	if len(selected) == 1 {
		return r.b.rowPtr[selected[0]+1] - r.b.rowPtr[selected[0]]
	}
	columns, rest := r.listColumns(selected)
	if n = r.columns.mark(columns); len(rest) == 0 {
		r.columns.unmark(columns)
		return n
	}
	for len(rest) > 0 {
		columns, rest = r.listColumns(rest)
		n += r.columns.mark(columns)
	}
	for rest = selected; len(rest) > 0; {
		columns, rest = r.listColumns(rest)
		r.columns.unmark(columns)
	}
	return n
}

// multiply sets result = x·B. result has the length that count gave.
func (r *rowProduct[T]) multiply(x, result Vector[T]) {
	terms, factor, rest := r.listTerms(x)
	if len(x.Indices) == 1 { // the terms are in order already
		last := int32(-1)
		for e, j := range terms.Indices {
			require(last < j && int(j) < r.b.cols, changedIndex)
			last, result.Indices[e], result.Values[e] = j, j, 0
			result.Values[e] += T(factor * terms.Values[e]) // as any other sum starts, which decides the sign of a zero
		}
		return
	}
	// Writing in order brings the row into cache faster than the terms would, and faults a new page only once.
	clear(result.Indices)
	clear(result.Values)
	r.columns.insert(terms.Indices)
	isListed := len(rest.Indices) == 0
	for later := rest.Indices; len(later) > 0; {
		var columns []int32
		columns, later = r.listColumns(later)
		r.columns.insert(columns)
	}
	used := r.columns.rank()
	if isListed {
		addTerms(r.columns, &result, factor, terms.Indices, terms.Values)
	}
	for rest = x; !isListed && len(rest.Indices) > 0; {
		terms, factor, rest = r.listTerms(rest)
		addTerms(r.columns, &result, factor, terms.Indices, terms.Values)
	}
	r.columns.clear(used)
}

//go:noinline
func addTerms[T blas.Float](set *columnSet, result *Vector[T], factor T, columns []int32, values []T) {
	indices, sums, values := result.Indices, result.Values[:len(result.Indices)], values[:len(columns)]
	bitmap := set.levels[0]
	before := set.before[:len(bitmap)]
	for e, j := range columns {
		at := place(bitmap, before, j)
		indices[at] = j
		sums[at] += T(factor * values[e])
	}
}
