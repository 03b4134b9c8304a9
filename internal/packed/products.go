package packed

import (
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/rowblock"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/scratch"
)

// The products are for a block that is not full. The factors' Z has its rows, and sums have the stride of the float64
// kernels.

// Gather: Z = X·Selected.
func (b *Block[T]) Gather(k *kernel.Set[T], at rowblock.Visit, f kernel.Factors[T]) {
	if f.Fresh = b.FilledRows == b.Height; !f.Fresh {
		rowblock.ClearZ(&f, int(b.Height))
	}
	b.each(at, func(x kernel.Packed[T]) {
		k.GatherPacked(&x, f)
		f.Fresh = false // the further steps of a long row add to the first
	})
}

// Scatter: Selected += Xᵀ·Z.
func (b *Block[T]) Scatter(k *kernel.Set[T], at rowblock.Visit, f kernel.Factors[float64]) {
	b.each(at, func(x kernel.Packed[T]) { k.ScatterPacked(&x, f) })
}

// Chain: sum += Xᵀ·f(X·v), for a single column. It reports false, and does nothing, for a row that takes several steps.
func (b *Block[T]) Chain(k *kernel.Set[T], v []T, f kernel.Rewrite[T], sum []float64) bool {
	if b.Entries > mostSparseEntries {
		return false
	}
	b.each(rowblock.Once(0), func(x kernel.Packed[T]) { k.ChainPacked(&x, v, f, sum) })
	return true
}

// ChainPaired is Chain for v and sums in pairs, as [kernel.Set.ChainPaired] has them. A row that takes several steps reads v itself.
func (b *Block[T]) ChainPaired(k *kernel.Set[T], wide *kernel.Set[float64], v []T, f kernel.Rewrite[T], pairs []float64) {
	if b.Entries <= mostSparseEntries {
		b.each(rowblock.Once(0), func(x kernel.Packed[T]) { k.ChainPaired(&x, f, pairs) })
		return
	}
	const step = 1 << 10
	z, space := scratch.Get[T](int(b.Height)), scratch.Get[float64](2*step+1)
	defer scratch.Put(z)
	defer scratch.Put(space)
	b.Gather(k, rowblock.Once(0), kernel.Factors[T]{Selected: v, SelectedStride: 1, Z: z, ZStride: 1, Width: 1})
	row, terms := int(b.numbers[0]), memory.As[kernel.Term[float64]](memory.BytesOf(space[1:]))
	space[0] = float64(f.Of(row, z[row]))
	for from := 0; from < int(b.Entries); from += step {
		some := terms[:min(step, int(b.Entries)-from)]
		for i := range some {
			if some[i] = (kernel.Term[float64]{Column: 2 * b.column(from+i), Value: 1}); !b.has(allOnes) {
				some[i].Value = float64(b.values[from+i])
			}
		}
		wide.ScatterTerms(some, 1, len(pairs), kernel.Factors[float64]{Selected: pairs, SelectedStride: 1, Z: space, ZStride: 1, Width: 1})
	}
}

func (b *Block[T]) column(entry int) uint32 {
	switch b.indexShift() {
	case 0:
		return uint32(b.index[entry])
	case 1:
		return uint32(memory.As[uint16](b.index)[entry])
	}
	return memory.As[uint32](b.index)[entry]
}

// ScatterSquares: Selected += (X∘X)ᵀ·Z.
func (b *Block[T]) ScatterSquares(k *kernel.Set[T], wide *kernel.Set[float64], f kernel.Factors[float64]) {
	b.each(rowblock.Once(0), func(x kernel.Packed[T]) {
		squares := rowblock.Squares(k, wide, x.Values)
		defer scratch.Put(squares)
		wide.ScatterPacked(&kernel.Packed[float64]{
			Groups: x.Groups, Numbers: x.Numbers, Index: x.Index, IndexShift: x.IndexShift, Values: squares,
			Height: x.Height, Cols: x.Cols, Next: x.Next,
		}, f)
	})
}

// EachRow yields the rows that have entries, each with its number. It copies them into buffer, which has an element for
// each column.
func (b *Block[T]) EachRow(buffer []kernel.Entry, yield func(number int, row []kernel.Entry)) {
	switch b.indexShift() {
	case 0:
		eachRow(b, b.index, buffer, yield)
	case 1:
		eachRow(b, memory.As[uint16](b.index), buffer, yield)
	default:
		eachRow(b, memory.As[uint32](b.index), buffer, yield)
	}
}

func eachRow[T scalar.Float, I narrowIndex](b *Block[T], index []I, buffer []kernel.Entry, yield func(int, []kernel.Entry)) {
	numbers, values := b.numbers, b.values
	for _, g := range b.groups {
		row := buffer[:g.Length]
		for _, number := range numbers[:g.Rows] {
			for e, j := range index[:len(row)] {
				row[e] = kernel.Entry{Column: int(j), Value: 1}
			}
			if index = index[len(row):]; len(values) > 0 {
				for e, value := range values[:len(row)] {
					row[e].Value = float64(value)
				}
				values = values[len(row):]
			}
			yield(int(number), row)
		}
		numbers = numbers[g.Rows:]
	}
}

// Values returns those that the block stores, which are none if all are 1.
func (b *Block[T]) Values() []T { return b.values }

// each runs a kernel over the block, in steps of at most mostSparseEntries.
func (b *Block[T]) each(at rowblock.Visit, run func(kernel.Packed[T])) {
	share := len(b.next) / at.Of
	x := kernel.Packed[T]{
		Groups: b.groups, Numbers: b.numbers, IndexShift: b.indexShift(), Height: int(b.Height), Cols: int(b.Cols),
		Next: b.next[at.Nth*share:][:share],
	}
	entries := int(b.Entries)
	long := entries > mostSparseEntries
	if long { // a single row, each step of which is a group by itself; borrowing that keeps it from being allocated
		borrowed := scratch.Get[int32](2)
		defer scratch.Put(borrowed)
		x.Groups, x.Next = memory.As[kernel.Group](memory.BytesOf(borrowed)), nil
	}
	for from := 0; from < entries; {
		n := min(entries-from, mostSparseEntries)
		if long {
			x.Groups[0] = kernel.Group{Rows: 1, Length: uint32(n)}
		}
		if x.Index = b.index[from<<x.IndexShift:]; b.has(allOnes) {
			x.Values = b.ones[:n]
		} else {
			x.Values = b.values[from:][:n]
		}
		run(x)
		from += n
	}
}

// Sort sorts the block's entries into bins. It skips a block that is full.
func (b *Block[T]) Sort(bins *rowblock.Bins[float64]) {
	switch {
	case b.has(full):
		bins.Skip()
	case b.indexShift() == 0:
		sortInto(bins, b, b.index)
	case b.indexShift() == 1:
		sortInto(bins, b, memory.As[uint16](b.index))
	default:
		sortInto(bins, b, memory.As[uint32](b.index))
	}
}

func sortInto[T scalar.Float, I narrowIndex](bins *rowblock.Bins[float64], b *Block[T], index []I) {
	places := rowblock.Place(bins, index[:b.Entries], nil)
	if places == nil {
		return
	}
	defer scratch.Put(places)
	numbers, values, e := b.numbers, b.values, 0
	if b.has(allOnes) {
		values = b.ones
	}
	for _, g := range b.groups {
		for _, number := range numbers[:g.Rows] {
			rowblock.Fill(bins, number, places[e:e+int(g.Length)], index[e:], values[e:])
			e += int(g.Length)
		}
		numbers = numbers[g.Rows:]
	}
}
