package mmchain_test

import (
	"context"
	"fmt"
	"log"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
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
