package main

import (
	"context"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/mmchain"
)

// model is the log-loss of a training set, without the penalty, as a function of the weights W.
// Weights, gradients and directions are cols×width matrices, stored by rows in flat slices.
type model struct {
	x      *mmchain.Operator[float64]
	labels []int32
	width  int
	// curvature is rows×width, and is all that the Hessian needs from the last call to loss:
	// p(1−p) for two classes, otherwise the probabilities p.
	curvature     blas.Matrix[float64]
	meanCurvature blas.Matrix[float64] // one column, for more than two classes
}

func newModel(x *mmchain.Operator[float64], labels []int32, classes int) *model {
	m := &model{x: x, labels: labels, width: 1}
	if classes > 2 {
		m.width, m.meanCurvature = classes, blas.NewMatrix[float64](len(labels), 1)
	}
	m.curvature = blas.NewMatrix[float64](len(labels), m.width)
	return m
}

// size returns the number of weights.
func (m *model) size() int {
	_, cols := m.x.Dims()
	return cols * m.width
}

func (m *model) matrix(flat []float64) blas.Matrix[float64] {
	return blas.Matrix[float64]{Rows: len(flat) / m.width, Cols: m.width, Data: flat, Stride: m.width}
}

// loss returns Σᵢ ℓ(xᵢ·W, yᵢ) and sets gradient = Xᵀℓ′(XW), in one pass.
func (m *model) loss(ctx context.Context, gradient, weights []float64) (float64, error) {
	block := m.softmaxBlock
	if m.width == 1 {
		block = m.binaryBlock
	}
	var total [1]float64
	err := m.x.Apply(ctx, m.matrix(gradient), m.matrix(weights), total[:], block)
	return total[0], err
}

func (m *model) binaryBlock(firstRow int, z blas.Matrix[float64], sums []float64) error {
	sums[0] += logisticLosses(z.Data, m.curvature.Data[firstRow:], m.labels[firstRow:])
	return nil
}

func (m *model) softmaxBlock(firstRow int, z blas.Matrix[float64], sums []float64) error {
	for i := range z.Rows {
		sums[0] += softmaxLoss(z.Row(i), m.curvature.Row(firstRow+i), m.labels[firstRow+i])
	}
	return nil
}

// hessianTimes sets dst = Xᵀℓ″(XW)·Xv in one pass, for the W of the last call to loss.
func (m *model) hessianTimes(ctx context.Context, dst, v []float64) error {
	if m.width == 1 {
		return m.x.XtwXv(ctx, dst, v, m.curvature.Data)
	}
	return m.x.Apply(ctx, m.matrix(dst), m.matrix(v), nil, func(firstRow int, z blas.Matrix[float64], _ []float64) error {
		for i := range z.Rows {
			softmaxHessianTimes(z.Row(i), m.curvature.Row(firstRow+i))
		}
		return nil
	})
}

// hessianDiagonal sets dst = (X∘X)ᵀℓ″(XW) in one pass, as a preconditioner.
//
// For the softmax it uses the mean of ℓ″ over the classes. Adding one vector to every column of W does not change the
// loss, and CG stays out of those useless directions only if the preconditioner is the same for every class.
func (m *model) hessianDiagonal(ctx context.Context, dst []float64) error {
	if m.width == 1 {
		return m.x.SquaredXtU(ctx, m.matrix(dst), m.curvature)
	}
	for i := range m.meanCurvature.Data {
		sum := 0.0
		for _, p := range m.curvature.Row(i) {
			sum += p * (1 - p)
		}
		m.meanCurvature.Data[i] = sum / float64(m.width)
	}
	diagonal, firstClass := m.matrix(dst), m.matrix(dst)
	firstClass.Cols = 1
	err := m.x.SquaredXtU(ctx, firstClass, m.meanCurvature)
	for j := range diagonal.Rows {
		row := diagonal.Row(j)
		for class := range row {
			row[class] = row[0]
		}
	}
	return err
}

// countCorrect returns the number of rows whose class is the likeliest under the weights.
func (m *model) countCorrect(ctx context.Context, weights []float64) (int, error) {
	var correct [1]float64
	var noProduct blas.Matrix[float64]
	err := m.x.Apply(ctx, noProduct, m.matrix(weights), correct[:], func(firstRow int, z blas.Matrix[float64], sums []float64) error {
		for i := range z.Rows {
			if predict(z.Row(i)) == int(m.labels[firstRow+i]) {
				sums[0]++
			}
		}
		return nil
	})
	return int(correct[0]), err
}
