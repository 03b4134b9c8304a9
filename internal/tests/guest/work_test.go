package guest

import (
	"context"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ballast/ballast/backend"
	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/lapack"
	"github.com/ballast/ballast/mmchain"
)

const (
	side, depth = 64, 1500 // long enough for threads, with small results
	outputBytes = side * side * 16
)

// work reads shared operands, and writes to an output that starts as zeros.
type work struct {
	name string
	run  func(output []byte) error
	want uint32
}

func (w *work) checksum(output []byte) (uint32, error) {
	clear(output)
	err := w.run(output)
	return crc32.ChecksumIEEE(output), err
}

func (w *work) check(output []byte) error {
	got, err := w.checksum(output)
	if err == nil && got != w.want {
		return fmt.Errorf("%s differs from the serial result", w.name)
	}
	return err
}

// everything is each level and the solvers in each type, sparse products and chains, with their results on one thread.
func everything(t *testing.T) (all []work) {
	if backend.Current().Name == "netlib" {
		t.Skip("a native library has its own threads, and its own order of sums")
	}
	all = slices.Concat(denseWork[float32](), denseWork[float64](), denseWork[complex64](), denseWork[complex128](),
		sparseWork[float32](t), sparseWork[float64](t))
	backend.SetThreads(1)
	defer backend.SetThreads(0)
	for i := range all {
		var err error
		if all[i].want, err = all[i].checksum(newOutput()); err != nil {
			t.Fatal(err)
		}
	}
	return all
}

func newOutput() []byte { return make([]byte, outputBytes) }

func random[T blas.Number](rows, cols int) blas.Matrix[T] {
	source, m := rand.New(rand.NewPCG(uint64(rows), uint64(cols))), blas.NewMatrix[T](rows, cols)
	for i := range m.Data {
		m.Data[i] = scalar.Make[T](source.NormFloat64(), source.NormFloat64())
	}
	return m
}

// writing gives run its output as a matrix of so many columns.
func writing[T blas.Number](name string, rows, cols int, run func(blas.Matrix[T]) error) work {
	return work{name: fmt.Sprintf("%s in %T", name, T(0)), run: func(output []byte) error {
		return run(blas.Matrix[T]{Rows: rows, Cols: cols, Stride: cols, Data: memory.As[T](output)[:rows*cols]})
	}}
}

func denseWork[T blas.Number]() []work {
	a, square, x := random[T](side, depth), random[T](side, side), random[T](1, depth).Data
	system, tall := random[T](288, 288), random[T](4200, 12) // the least that helpers take part in
	into := func(name string, rows, cols int, run func(blas.Matrix[T])) work {
		return writing(name, rows, cols, func(c blas.Matrix[T]) error { run(c); return nil })
	}
	return []work{
		into("level 1", 1, depth, func(c blas.Matrix[T]) {
			blas.Axpy(blas.Dot(a.Data, a.Data), x, c.Data)
			c.Data[blas.Iamax(a.Data)%depth] = scalar.Make[T](blas.Nrm2(a.Data), 0)
		}),
		into("level 2", 2, depth, func(c blas.Matrix[T]) {
			blas.Gemv(blas.NoTrans, 1, a, x, 0, c.Row(0)[:side])
			blas.Gemv(blas.Trans, 1, a, c.Row(0)[:side], 0, c.Row(1))
		}),
		into("gemm", side, side, func(c blas.Matrix[T]) { blas.Gemm(blas.NoTrans, blas.Trans, 1, a, a, 0, c) }),
		into("syrk and trsm", side, side, func(c blas.Matrix[T]) {
			blas.Syrk(blas.Lower, blas.NoTrans, 1, a, 0, c)
			blas.Trsm(blas.Left, blas.Upper, blas.NoTrans, blas.Unit, 1, square, c)
		}),
		writing("Solve", system.Rows, 1, func(c blas.Matrix[T]) error { return lapack.Solve(c, system, lapack.Column(x[:system.Rows])) }),
		writing("LeastSquares", tall.Cols, 1, func(c blas.Matrix[T]) error {
			_, err := lapack.LeastSquares(c, tall, tall.Slice(0, tall.Rows, 0, 1))
			return err
		}),
	}
}

func randomSparse[T blas.Float](t *testing.T, rows, cols int) *sparse.CSR[T] {
	source, builder := rand.New(rand.NewPCG(3, 4)), sparse.NewBuilder[T](rows, cols)
	for range 8 * rows {
		builder.Add(source.IntN(rows), source.IntN(cols), T(source.NormFloat64()))
	}
	x, err := builder.Build()
	if err != nil {
		t.Fatal(err)
	}
	return x
}

func packed[T blas.Float](t *testing.T, x *sparse.CSR[T]) *mmchain.Operator[T] {
	op, err := mmchain.FromCSR(t.Context(), x, mmchain.Packed())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := op.Close(); err != nil {
			t.Error(err)
		}
	})
	return op
}

func sparseWork[T blas.Float](t *testing.T) []work {
	const rows, width = 20_000, 3
	x, few := randomSparse[T](t, rows, side), randomSparse[T](t, 100, side)
	op, u, v := packed(t, x), random[T](rows, width), random[T](side, width)
	return []work{
		writing("sparse × dense", side, width+1, func(c blas.Matrix[T]) error {
			sparse.Gemv(blas.Trans, 1, x, u.Data[:rows], 0, c.Data[side*width:])
			c.Cols, c.Stride = width, width
			sparse.Gemm(blas.Trans, blas.NoTrans, 1, x, u, 0, c)
			return nil
		}),
		writing("sparse × sparse", side, side, func(c blas.Matrix[T]) error {
			gram, err := sparse.Mul(few.Transposed(), few)
			if err == nil {
				_, _, values := gram.Raw()
				copy(c.Data, values)
			}
			return err
		}),
		writing("XtwXv", side, 1, func(c blas.Matrix[T]) error {
			return op.XtwXv(context.Background(), c.Data, v.Data[:side], u.Data[:rows])
		}),
		writing("Apply, whose f calls BLAS", side, width, func(c blas.Matrix[T]) error {
			return op.Apply(t.Context(), c, v, nil, func(_ int, z blas.Matrix[T], _ []float64) error {
				blas.Scal(1/blas.Dot(u.Data[:rows], u.Data[:rows]), z.Data)
				return nil
			})
		}),
		writing("Product", side, width, func(c blas.Matrix[T]) error {
			a := mmchain.Sparse(x)
			result, err := mmchain.Product(t.Context(), []mmchain.Operand[T]{a.T(), a, mmchain.Dense(v)})
			copy(c.Data, result.Dense.Data)
			return err
		}),
	}
}
