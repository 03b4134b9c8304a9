package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"math/rand/v2"
	"time"

	"github.com/ballast/ballast/backend"
	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/mmchain"
	"github.com/ballast/ballast/mmchain/plan"
)

const rows, cols, perRow, width = 200_000, 20_000, 10, 4

// followAndCompare prints what must hold on any machine, and logs the times, which depend on what else it is doing.
func followAndCompare(ctx context.Context) error {
	rates, err := mmchain.Calibrate(ctx)
	if err != nil {
		return err
	}
	x, err := randomCSR()
	if err != nil {
		return err
	}
	problem := plan.Problem{
		X: plan.Shape{Rows: rows, Cols: cols, NonZeros: int64(x.NNZ())}, Source: plan.CSR, RightColumns: width, Passes: 5,
		Threads: backend.Current().Threads, Limits: plan.Limits{Memory: 1 << 30}, Rates: rates,
	}
	chosen, err := chooseElsewhere(problem)
	if err != nil {
		return err
	}

	start := time.Now()
	op, err := mmchain.FromCSR(ctx, x, mmchain.Follow(chosen))
	if err != nil {
		return err
	}
	dst, v := blas.NewMatrix[float64](cols, width), blas.NewMatrix[float64](cols, width)
	for i := 0; i < problem.Passes && err == nil; i++ {
		err = op.Apply(ctx, dst, v, nil, nil)
	}
	if err != nil {
		return err
	}
	predicted, built := chosen.BuildSeconds+float64(problem.Passes)*chosen.Pass.Seconds, op.Plan()
	log.Printf("%v: predicted %.3g s, and took %.3g", chosen.Candidate, predicted, time.Since(start).Seconds())
	fmt.Printf("followed: same candidate %t, within its peak %t\n", built.Candidate == chosen.Candidate, built.PeakBytes <= chosen.PeakBytes)
	return op.Close()
}

// chooseElsewhere sends the problem, with its rates, through JSON, as to a planner on another machine.
func chooseElsewhere(problem plan.Problem) (plan.Plan, error) {
	var received plan.Problem
	text, err := json.Marshal(problem)
	if err == nil {
		err = json.Unmarshal(text, &received)
	}
	if err != nil {
		return plan.Plan{}, err
	}
	return plan.Choose(received)
}

func randomCSR() (*sparse.CSR[float64], error) {
	random := rand.New(rand.NewPCG(1, 2))
	rowPtr, index, values := make([]int64, rows+1), make([]int32, rows*perRow), make([]float64, rows*perRow)
	for e := range index {
		const share = cols / perRow
		index[e], values[e], rowPtr[1+e/perRow] = int32(e%perRow*share+random.IntN(share)), random.Float64(), int64(e+1)
	}
	return sparse.NewCSR(rows, cols, rowPtr, index, values)
}
