package solve

import (
	"cmp"
	"context"
	"math"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/inside"
	"github.com/ballast/ballast/internal/krylov"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/mmchain"
)

// standardised is the matrix A = (X − 1·meanᵀ)·diag(scale)⁻¹, which is never formed. Either of the two may be nil.
type standardised[T blas.Float] struct {
	x           *mmchain.Operator[T]
	rows        float64 // of all ranks
	mean, scale []float64
	// offset is ‖1·meanᵀ·diag(scale)⁻¹‖. Products with X have rounding errors in proportion to that, and not only to ‖A‖.
	offset float64

	unscaled []T // for the widest V
	// squares has ‖A·v‖² for each column of the last product, if keepsSquares is set.
	squares      []float64
	keepsSquares bool
}

// center sets the means from the sums of X's columns.
func (a *standardised[T]) center(sums []float64) {
	a.mean = make([]float64, len(sums))
	for j, sum := range sums {
		a.mean[j] = sum / a.rows
	}
	a.offset = float64(blas.Nrm2(a.mean) * math.Sqrt(a.rows))
}

// measure sets the means and the scales that are asked for, and returns its passes. sums has room for three numbers a column.
// A constant column keeps a scale of 1.
func (a *standardised[T]) measure(ctx context.Context, host inside.Operator[T], sums []float64, o *SVDOptions) (passes int, err error) {
	n := len(sums) / 3
	if err := host.Moments(ctx, sums[:2*n], nil); err != nil {
		return 1, err
	}
	if !scalar.IsFinite(blas.Asum(sums[n : 2*n])) {
		return 1, krylov.ErrOverflow
	}
	if a.center(sums[:n]); !o.Scale {
		return 1, nil
	}
	// Σx² − rows·mean² cancels where a mean is far beyond its deviation. Then a second pass sums the deviations themselves.
	const mostCancelled = 100
	passes, a.scale = 1, make([]float64, n)
	for j, square := range sums[n : 2*n] {
		if square < krylov.LeastSquare[T]() && (square > 0 || sums[j] != 0) {
			return passes, krylov.ErrUnderflow
		}
		if a.scale[j] = square - float64(sums[j]*a.mean[j]); square > mostCancelled*a.scale[j] {
			passes = 2
		}
	}
	if passes == 2 {
		err = a.sumDeviations(ctx, host, sums)
	}
	a.offset = 0
	for j, squares := range a.scale {
		a.scale[j] = cmp.Or(math.Sqrt(squares/a.rows), 1)
		a.offset = scalar.Hypot(a.offset, a.mean[j]/a.scale[j])
	}
	if a.offset = float64(a.offset * math.Sqrt(a.rows)); !o.Center {
		a.mean, a.offset = nil, 0
	}
	return passes, err
}

// sumDeviations leaves each column's Σ(x − mean)² in its scale, and corrects the rounding of its mean.
func (a *standardised[T]) sumDeviations(ctx context.Context, host inside.Operator[T], sums []float64) error {
	err := host.Deviations(ctx, sums, a.mean)
	n, lost := len(a.mean), float64((64+a.rows)*scalar.Epsilon[float64]())
	for j, mean := range a.mean {
		absent := a.rows - sums[2*n+j]
		sum, squares := sums[j]-float64(absent*mean), sums[n+j]+float64(absent*mean*mean)
		if a.mean[j], a.scale[j] = mean+sum/a.rows, squares-sum*sum/a.rows; a.scale[j] <= lost*squares {
			a.scale[j] = 0
		}
	}
	return err
}

// inUnitsOfX returns diag(scale)⁻¹·V, in buffer unless that is V itself, and meanᵀ times that.
func (a *standardised[T]) inUnitsOfX(v blas.Matrix[T], buffer []T) (unscaled blas.Matrix[T], shifts []T) {
	if unscaled = v; a.scale != nil {
		unscaled = inside.Compact(v.Rows, v.Cols, buffer)
		for j, scale := range a.scale {
			for c, value := range v.Row(j) {
				unscaled.Data[j*v.Cols+c] = T(float64(value) / scale)
			}
		}
	}
	wide := make([]float64, v.Cols)
	for j, mean := range a.mean {
		for c, value := range unscaled.Data[j*unscaled.Stride:][:v.Cols] {
			wide[c] += float64(mean * float64(value))
		}
	}
	for _, shift := range wide {
		shifts = append(shifts, T(shift))
	}
	return unscaled, shifts
}

// normal sets dst = Aᵀ·A·V, in one pass. The mean is taken out between the two products, where that loses least.
func (a *standardised[T]) normal(ctx context.Context, dst, v blas.Matrix[T]) error {
	unscaled, shifts := a.inUnitsOfX(v, a.unscaled)
	var sums []float64 // of the columns of A·V, and of their squares
	var f func(int, blas.Matrix[T], []float64) error
	if a.mean != nil || a.keepsSquares {
		sums, f = make([]float64, 2*v.Cols), func(_ int, z blas.Matrix[T], sums []float64) error {
			totals, squares := sums[:len(shifts)], sums[len(shifts):][:len(shifts)]
			for i := range z.Rows {
				row := z.Data[i*z.Cols:][:len(shifts)]
				for c, shift := range shifts {
					row[c] -= shift
					totals[c] += float64(row[c])
					squares[c] += float64(float64(row[c]) * float64(row[c]))
				}
			}
			return nil
		}
	}
	if err := a.x.Apply(ctx, dst, unscaled, sums, f); err != nil {
		return err
	}
	a.squares = sums[len(sums)/2:]
	for j, mean := range a.mean {
		row := dst.Data[j*dst.Stride:][:dst.Cols]
		for c := range row {
			row[c] -= T(mean * sums[c])
		}
	}
	for j, scale := range a.scale {
		row := dst.Data[j*dst.Stride:][:dst.Cols]
		for c := range row {
			row[c] = T(float64(row[c]) / scale)
		}
	}
	return nil
}

// times sets dst = A·V, for this rank's rows. buffer is as large as V.
func (a *standardised[T]) times(ctx context.Context, dst, v blas.Matrix[T], buffer []T) error {
	unscaled, shifts := a.inUnitsOfX(v, buffer)
	err := a.x.XV(ctx, dst, unscaled)
	for i := 0; a.mean != nil && i < dst.Rows; i++ {
		row := dst.Data[i*dst.Stride:][:len(shifts)]
		for c, shift := range shifts {
			row[c] -= shift
		}
	}
	return err
}

// gram turns XᵀX into the upper triangle of AᵀA.
func (a *standardised[T]) gram(dst blas.Matrix[float64], ofX blas.Matrix[T]) {
	for i := range dst.Rows {
		for j := i; j < dst.Cols; j++ {
			value := float64(ofX.Data[i*ofX.Stride+j])
			if a.mean != nil {
				value -= float64(a.rows * a.mean[i] * a.mean[j])
			}
			if a.scale != nil {
				value = value / a.scale[i] / a.scale[j]
			}
			dst.Data[i*dst.Stride+j] = value
		}
	}
}
