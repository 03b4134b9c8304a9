package mmchain_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/mmchain"
)

// changes spoil the last rows of a matrix, which are the last to be packed.
var changes = map[string]func(x fixture[float64]){
	"last pointer raised":   func(x fixture[float64]) { x.rowPtr[x.rows] += 2 },
	"last pointer lowered":  func(x fixture[float64]) { x.rowPtr[x.rows]-- },
	"huge pointer":          func(x fixture[float64]) { x.rowPtr[x.rows-1] = math.MaxInt64 },
	"negative pointer":      func(x fixture[float64]) { x.rowPtr[x.rows-1] = math.MinInt64 },
	"decreasing pointer":    func(x fixture[float64]) { x.rowPtr[x.rows-1] = x.rowPtr[x.rows-2] - 1 },
	"index just too large":  func(x fixture[float64]) { x.index[len(x.index)-1] = int32(x.cols) },
	"index that would wrap": func(x fixture[float64]) { x.index[len(x.index)-1] += 1 << 16 },
	"negative index":        func(x fixture[float64]) { x.index[len(x.index)-2] = -1 },
}

// borrowed returns a matrix and the slices that it borrows, which have room beyond their lengths.
func borrowed(rows, cols int) (fixture[float64], *sparse.CSR[float64]) {
	x := newFixture(rand.New(rand.NewPCG(3, 4)), rows, cols, func(i int) int { return 2 + i%3 }, normal[float64])
	x.index, x.values = slices.Grow(x.index, 8), slices.Grow(x.values, 8)
	return x, must(sparse.NewCSR(x.rows, x.cols, x.rowPtr, x.index, x.values))
}

func eachChange(t *testing.T, test func(*testing.T, func(fixture[float64]))) {
	for name, change := range changes {
		t.Run(name, func(t *testing.T) { test(t, change) })
	}
}

func expectMalformed(t *testing.T, what string, err error) {
	t.Helper()
	if !errors.Is(err, sparse.ErrMalformed) {
		t.Errorf("%s: error = %v, want %q", what, err, sparse.ErrMalformed)
	}
}

func TestChangeBeforeTheOperatorIsBuilt(t *testing.T) {
	eachChange(t, func(t *testing.T, change func(fixture[float64])) {
		x, csr := borrowed(20, 9)
		change(x)
		op, err := mmchain.FromCSR(t.Context(), csr)
		if err == nil { // a borrowed index is checked when it is used
			err = closing(t, op).Xv(t.Context(), make([]float64, x.rows), make([]float64, x.cols))
		}
		expectMalformed(t, "borrowed", err)
		_, err = mmchain.FromCSR(t.Context(), csr, mmchain.Packed())
		expectMalformed(t, "packed", err)
	})
}

func TestBandMovedOutOfRange(t *testing.T) {
	for _, shift := range []int32{-1, 1} {
		x := newFixture(rand.New(rand.NewPCG(1, 1)), 20, 22, func(int) int { return 3 }, normal[float64])
		csr := must(sparse.NewCSR(x.rows, x.cols, x.rowPtr, x.index, x.values))
		for e := range x.index {
			x.index[e] = int32(e/3+e%3) + shift
		}
		op := closing(t, must(mmchain.FromCSR(t.Context(), csr)))
		expectMalformed(t, "Xv", op.Xv(t.Context(), make([]float64, x.rows), make([]float64, x.cols)))
	}
}

func TestChangeBeforeOrDuringSave(t *testing.T) {
	eachChange(t, func(t *testing.T, change func(fixture[float64])) {
		for _, during := range []bool{false, true} {
			x, csr := borrowed(40, 9)
			pending, dir := during, t.TempDir()
			op := closing(t, must(mmchain.FromCSR(t.Context(), csr, mmchain.MaxBlockRows(5), mmchain.Progress(func(s mmchain.Status) {
				if s.Stage == mmchain.Saving && pending { // every block has been measured, and only the first written
					pending = false
					change(x)
				}
			}))))
			if !during {
				change(x)
			}
			expectMalformed(t, "Save", op.Save(t.Context(), filepath.Join(dir, "x"), nil))
			if left := must(os.ReadDir(dir)); len(left) > 0 {
				t.Errorf("Save left %v", left)
			}
		}
	})
}

func TestChangeWhilePacking(t *testing.T) {
	eachChange(t, func(t *testing.T, change func(fixture[float64])) {
		x, csr := borrowed(1000, 9)
		pending := true
		_, err := mmchain.FromCSR(t.Context(), csr, mmchain.Packed(), mmchain.MaxBlockRows(5), mmchain.Progress(func(mmchain.Status) {
			if pending {
				pending = false
				change(x)
			}
		}))
		expectMalformed(t, "FromCSR", err)
	})
}

// A row that starts a block is checked, then waits for the block before it to be reported, and is only then copied.
func TestRowThatChangesAfterItsCheck(t *testing.T) {
	row := sparse.Vector[float64]{Indices: []int32{0, 2}, Values: []float64{2, 3}}
	_, err := mmchain.FromRows(t.Context(), func(yield func(sparse.Vector[float64], error) bool) {
		if yield(row, nil) {
			yield(row, nil)
		}
	}, mmchain.MaxBlockRows(1), mmchain.Progress(func(mmchain.Status) { row.Indices[0] = 200 }))
	expectMalformed(t, "FromRows", err)
}

func TestChangeBeforeAProduct(t *testing.T) {
	const n = 12
	type operand = mmchain.Operand[float64]
	ones := slices.Repeat([]float64{1}, n)
	v, d, m := mmchain.Vector(ones), mmchain.Diagonal(ones), mmchain.Dense(blas.NewMatrix[float64](n, n))
	_, intact := borrowed(n, n)
	b := mmchain.Sparse(intact)
	eachChange(t, func(t *testing.T, change func(fixture[float64])) {
		for name, chain := range map[string]func(a operand) []operand{
			"A":        func(a operand) []operand { return []operand{a} },
			"Aᵀ":       func(a operand) []operand { return []operand{a.T()} },
			"A·v":      func(a operand) []operand { return []operand{a, v} },
			"Aᵀ·v":     func(a operand) []operand { return []operand{a.T(), v} },
			"M·A":      func(a operand) []operand { return []operand{m, a} },
			"D·A":      func(a operand) []operand { return []operand{d, a} },
			"A·D":      func(a operand) []operand { return []operand{a, d} },
			"A·B":      func(a operand) []operand { return []operand{a, b} },
			"Aᵀ·B":     func(a operand) []operand { return []operand{a.T(), b} },
			"Bᵀ·A":     func(a operand) []operand { return []operand{b.T(), a} },
			"B·Aᵀ":     func(a operand) []operand { return []operand{b, a.T()} },
			"Aᵀ·D·A·v": func(a operand) []operand { return []operand{a.T(), d, a, v} },
		} {
			for _, options := range [][]mmchain.Option{nil, {mmchain.DenseResult()}} {
				x, csr := borrowed(n, n)
				operands := chain(mmchain.Sparse(csr).Named("A"))
				tree := must(mmchain.PlanProduct(operands, options...))
				change(x)
				_, err := mmchain.Product(t.Context(), operands, options...)
				expectMalformed(t, "Product "+name, err)
				_, err = mmchain.Evaluate(t.Context(), tree, operands)
				expectMalformed(t, "Evaluate "+name, err)
			}
		}
	})
}
