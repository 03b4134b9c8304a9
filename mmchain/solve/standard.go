package solve

import (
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

// describe sets the means and the scales that are asked for, from the sums of X's columns and of their squares.
// A column whose deviation is lost in the rounding of those sums counts as constant, and keeps a scale of 1.
func (a *standardised[T]) describe(sums, squares []float64, o *SVDOptions) error {
	if o.Center {
		a.mean = make([]float64, len(sums))
	}
	if o.Scale {
		a.scale = make([]float64, len(sums))
	}
	offset := 0.0
	for j, sum := range sums {
		mean, scale := sum/a.rows, 1.0
		if !scalar.IsFinite(squares[j]) {
			return krylov.ErrOverflow
		}
		if deviations := squares[j] - float64(sum*mean); o.Scale {
			if lost := float64((64 + math.Sqrt(a.rows)) * scalar.Epsilon[float64]()); deviations > lost*squares[j] {
				scale = math.Sqrt(deviations / a.rows)
			}
			a.scale[j] = scale
		}
		if o.Center {
			a.mean[j], offset = mean, scalar.Hypot(offset, mean/scale)
		}
	}
	a.offset = float64(offset * math.Sqrt(a.rows))
	return nil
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
