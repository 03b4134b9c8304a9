// Planner is another project's planner, which .ci/install builds in a module of its own. It holds X as one object a
// row, prices both orientations, and chooses between the fused operator and two products. For a matrix that it can
// hand over, it then calibrates, chooses, follows and compares.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/ballast/ballast/mmchain/plan"
)

func main() {
	priceOwnLayout()
	if err := followAndCompare(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func priceOwnLayout() {
	problem := plan.Problem{
		X:       plan.Shape{Rows: 100_000_000, Cols: 1000, NonZeros: 999_978_303},
		Objects: plan.ObjectCosts{Matrix: 92, Slot: 8, Row: 116, Index: 4, LeastCapacity: 4},
	}
	fused := plan.Candidate{Method: plan.Fused, Layout: plan.RowObjects, Strategy: plan.InMemory}
	separate := plan.Candidate{Method: plan.Separate, Layout: plan.RowObjects, Strategy: plan.InMemory, Transposed: true}

	for _, shape := range []plan.Shape{problem.X, problem.X.Transposed()} {
		size, err := plan.SizeOf(shape, plan.RowObjects, problem.Objects)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%d×%d: %d bytes\n", shape.Rows, shape.Cols, size.Total())
	}
	for _, mebibytes := range []int64{32_768, 14_336, 4096} {
		problem.Limits.Memory = mebibytes << 20
		switch best, err := plan.Choose(problem, fused, separate); {
		case errors.Is(err, plan.ErrNoFit):
			fmt.Printf("in %d MiB: nothing fits\n", mebibytes)
		case err != nil:
			log.Fatal(err)
		default:
			fmt.Printf("in %d MiB: %s\n", mebibytes, best.Candidate.Method)
		}
	}
}
