package plan_test

import (
	"fmt"

	"github.com/ballast/ballast/mmchain/plan"
)

// Another planner describes its own layout, and asks whether to fuse. Xᵀ fits, but the fused pass would hold X.
func ExampleChoose() {
	problem := plan.Problem{
		X:           plan.Shape{Rows: 100_000_000, Cols: 1000, NonZeros: 999_978_303},
		Objects:     plan.ObjectCosts{Matrix: 92, Slot: 8, Row: 116, Index: 4, LeastCapacity: 4},
		BytesPerRow: 8, // w
		Limits:      plan.Limits{Memory: 14_336 << 20},
	}
	chosen, err := plan.Choose(problem,
		plan.Candidate{Method: plan.Fused, Layout: plan.RowObjects, Strategy: plan.InMemory},
		plan.Candidate{Method: plan.Separate, Layout: plan.RowObjects, Transposed: true, Strategy: plan.InMemory},
	)
	if err != nil {
		panic(err)
	}
	fmt.Printf("%v: holds %d bytes\n", chosen.Candidate, chosen.Matrix.Total())
	fmt.Printf("%v: %s\n", chosen.Rejected[0].Candidate, chosen.Rejected[0].Reason)
	// Output:
	// separate, row-objects Xᵀ, in-memory: holds 11999872092 bytes
	// fused, row-objects X, in-memory: over-memory
}

func ExampleSizeOf() {
	x := plan.Shape{Rows: 1_000_000, Cols: 1000, NonZeros: 10_000_000}
	for _, layout := range []plan.Layout{plan.Dense, plan.CSR, plan.Packed} {
		size, err := plan.SizeOf(x, layout, plan.ObjectCosts{})
		if err != nil {
			panic(err)
		}
		fmt.Printf("%s: %d MB\n", layout, size.Total()/1e6)
	}
	// Output:
	// dense: 8000 MB
	// csr: 128 MB
	// packed: 104 MB
}
