package mmchain_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/blas/sparse/libsvm"
	"github.com/ballast/ballast/mmchain"
)

func Example() {
	ctx := context.Background()
	// [1 2]
	// [· 3]
	// [4 ·]
	x, err := sparse.NewCSR(3, 2, []int64{0, 2, 3, 4}, []int32{0, 1, 1, 0}, []float64{1, 2, 3, 4})
	if err != nil {
		log.Fatal(err)
	}
	op, err := mmchain.FromCSR(ctx, x)
	if err != nil {
		log.Fatal(err)
	}
	dst := make([]float64, 2)
	if err := op.XtwXv(ctx, dst, []float64{1, 1}, []float64{1, 2, 0.5}); err != nil {
		log.Fatal(err)
	}
	fmt.Println(dst, op.Close())
	// Output: [11 24] <nil>
}

// One pass gives both the least-squares loss ½‖Xv − y‖² and its gradient.
func ExampleOperator_Apply() {
	ctx := context.Background()
	op, err := mmchain.FromDense(ctx, blas.Matrix[float64]{Rows: 3, Cols: 2, Data: []float64{1, 2, 0, 3, 4, 0}, Stride: 2})
	if err != nil {
		log.Fatal(err)
	}
	y := []float64{2, 1, 4}
	v := blas.Matrix[float64]{Rows: 2, Cols: 1, Data: []float64{1, 1}, Stride: 1}
	gradient, loss := blas.NewMatrix[float64](2, 1), make([]float64, 1)
	err = op.Apply(ctx, gradient, v, loss, func(firstRow int, z blas.Matrix[float64], sums []float64) error {
		for i := range z.Rows {
			row := z.Row(i)
			row[0] -= y[firstRow+i]
			sums[0] += row[0] * row[0] / 2
		}
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(loss, gradient.Data, op.Close())
	// Output: [2.5] [1 8] <nil>
}

// The rows come from anywhere, and go to disk if they outgrow the limit. Saved, they need never be parsed again.
func ExampleFromRows() {
	ctx := context.Background()
	var labels []float64
	rows := func(yield func(sparse.Vector[float64], error) bool) {
		for row, err := range libsvm.Rows[float64](strings.NewReader("5 1:1 2:2\n6 2:3\n")) {
			if labels = append(labels, row.Label); !yield(row.Features, err) {
				return
			}
		}
	}
	op, err := mmchain.FromRows(ctx, rows, mmchain.MemoryLimit(2<<30), mmchain.CallerMemory(8, 0))
	if err != nil {
		panic(err)
	}
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	path := filepath.Join(dir, "train.ballast")
	if err := errors.Join(op.Save(ctx, path, map[string][]float64{"labels": labels}), op.Close()); err != nil {
		panic(err)
	}

	if op, err = mmchain.Open[float64](ctx, path); err != nil {
		panic(err)
	}
	y, xty := make([]float64, 2), make([]float64, 2)
	err = errors.Join(op.ReadVector(ctx, y, "labels"), op.Xtu(ctx, xty, y), op.Close())
	fmt.Println(op.Plan().Candidate, xty, err)
	// Output: fused, packed X, in-memory [5 28] <nil>
}
