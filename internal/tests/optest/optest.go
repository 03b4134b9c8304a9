// Package optest builds the operators that the tests of solvers and models share.
package optest

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/ballast/ballast/backend"
	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/mmchain"
	"github.com/ballast/ballast/mmchain/plan"
)

// Must panics on an error.
func Must[V any](value V, err error) V {
	if err != nil {
		panic(err)
	}
	return value
}

// Normal returns a matrix of standard normal numbers, of which about the given share are kept and the others zero.
func Normal(seed uint64, rows, cols int, share float64) blas.Matrix[float64] {
	return draw(seed, rows, cols, share, (*rand.Rand).NormFloat64)
}

func draw(seed uint64, rows, cols int, share float64, value func(*rand.Rand) float64) blas.Matrix[float64] {
	random, m := rand.New(rand.NewPCG(seed, 0)), blas.NewMatrix[float64](rows, cols)
	for i := range m.Data {
		if share >= 1 || random.Float64() < share {
			m.Data[i] = value(random)
		}
	}
	return m
}

// Wide returns 100×400 integers from 1 to 255, whose column j is present with probability 0.5·0.985ʲ, and labels that alternate.
// Jacobi's preconditioner makes its ridge regression twenty times slower.
func Wide() (x blas.Matrix[float64], y []float64) {
	random := rand.New(rand.NewPCG(1, 2))
	x = blas.NewMatrix[float64](100, 400)
	for i := range x.Rows {
		for j := range x.Cols {
			if random.Float64() < 0.5*math.Pow(0.985, float64(j)) {
				x.Row(i)[j] = float64(1 + random.IntN(255))
			}
		}
		y = append(y, float64(i%2))
	}
	return x, y
}

// Convert rounds numbers to another type.
func Convert[To, From blas.Float](x []From) []To {
	if x == nil {
		return nil
	}
	converted := make([]To, len(x))
	for i, value := range x {
		converted[i] = To(value)
	}
	return converted
}

// ConvertMatrix does so for a compact matrix.
func ConvertMatrix[To, From blas.Float](m blas.Matrix[From]) blas.Matrix[To] {
	return blas.Matrix[To]{Rows: m.Rows, Cols: m.Cols, Stride: m.Stride, Data: Convert[To](m.Data)}
}

func closing[T blas.Float](t *testing.T, op *mmchain.Operator[T]) *mmchain.Operator[T] {
	t.Cleanup(func() {
		if err := op.Close(); err != nil {
			t.Error(err)
		}
	})
	return op
}

// Dense returns an operator on x, rounded to T.
func Dense[T blas.Float](t *testing.T, x blas.Matrix[float64], options ...mmchain.Option) *mmchain.Operator[T] {
	return closing(t, Must(mmchain.FromDense(t.Context(), ConvertMatrix[T](x), options...)))
}

// Sparse returns an operator on the elements of x that are not zero.
func Sparse[T blas.Float](t *testing.T, x blas.Matrix[float64], options ...mmchain.Option) *mmchain.Operator[T] {
	return closing(t, Must(mmchain.FromCSR(t.Context(), sparse.FromDense(ConvertMatrix[T](x)), options...)))
}

// Everywhere calls use with x packed in memory on one thread, and then on disk on three.
func Everywhere(t *testing.T, x *sparse.CSR[float64], use func(*mmchain.Operator[float64])) {
	defer backend.SetThreads(0)
	backend.SetThreads(1)
	op := closing(t, Must(mmchain.FromCSR(t.Context(), x, mmchain.Packed())))
	use(op)

	backend.SetThreads(3)
	problem := op.Plan().Problem
	problem.Census, problem.Threads, problem.Limits.Memory = plan.Census{}, 3, plan.Unlimited
	onDisk := Must(plan.Price(problem, plan.Candidate{Method: plan.Fused, Layout: plan.Packed, Strategy: plan.OnDisk}))
	onDisk.PeakBytes += 1 << 30 // for the solver
	op = closing(t, Must(mmchain.FromCSR(t.Context(), x, mmchain.Follow(onDisk))))
	if use(op); op.Plan().Candidate.Strategy != plan.OnDisk {
		t.Errorf("the blocks are not on disk:\n%v", op.Plan())
	}
}

// Distance returns ‖x − y‖.
func Distance[T blas.Float](x []T, y []float64) float64 {
	difference := Convert[float64](x)
	blas.Axpy(-1, y, difference)
	return blas.Nrm2(difference)
}

// Uniform is [Normal] for numbers from −½ to ½, which have the same bits on every CPU.
func Uniform(seed uint64, rows, cols int, share float64) blas.Matrix[float64] {
	return draw(seed, rows, cols, share, func(random *rand.Rand) float64 { return float64(random.Float64()) - 0.5 })
}
