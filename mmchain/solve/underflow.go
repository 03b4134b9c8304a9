package solve

import (
	"context"
	"math/rand/v2"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/krylov"
	"github.com/ballast/ballast/lapack"
	"github.com/ballast/ballast/mmchain"
)

// checkRange is for a solver whose products are nearly zero. It tells an X whose squares underflow from one that is zero, or is
// of ordinary size, by its product with a random vector. It overwrites v, which has an element for each column.
func checkRange[T blas.Float](ctx context.Context, x *mmchain.Operator[T], v []T) error {
	random := rand.New(rand.NewPCG(0, 0))
	for j := range v {
		v[j] = T(random.Float64() - 0.5)
	}
	const magnitudes, squares = 0, 1
	var sums [2]float64
	err := x.Apply(ctx, blas.Matrix[T]{}, lapack.Column(v), sums[:], func(_ int, z blas.Matrix[T], sums []float64) error {
		sums[magnitudes] += blas.Asum(z.Data)
		sums[squares] += krylov.Dot(z.Data, z.Data)
		return nil
	})
	// ‖X·v‖ may be this much larger than the value that has led here.
	margin := float64(len(v))
	if err == nil && sums[magnitudes] > 0 && sums[squares] < margin*krylov.LeastSquare[T]() {
		return krylov.ErrUnderflow
	}
	return err
}
