package glm

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/inside"
	"github.com/ballast/ballast/internal/krylov"
	"github.com/ballast/ballast/internal/operand"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/scratch"
	"github.com/ballast/ballast/mmchain"
)

// Model is a fitted one. A row x has the scores x·Coefficients + Intercepts. Its methods only read it, so they are safe for
// concurrent use, and it may be changed or put together by hand between calls.
type Model[T blas.Float] struct {
	Family Family
	// Lambda is the penalty that it was fitted with.
	Lambda float64
	// Classes are a classifier's labels, ascending.
	Classes []T
	// Coefficients has a row for each column of X. It has a column for each class of a Multinomial model, and otherwise one.
	Coefficients blas.Matrix[T]
	// Intercepts has one for each of those columns, which is zero if none was fitted.
	Intercepts []T
}

// Score is how a model does on some rows, of all ranks.
type Score struct {
	Rows int64
	// Correct counts the rows whose label a classifier predicts.
	Correct int64
	// Loss is the sum of the rows' losses, without weights. It is +Inf if a label is none of a classifier's classes.
	// Objective adds the model's penalty.
	Loss, Objective float64
}

// Predict sets dst, which has an element for each of this rank's rows, to the likeliest class's label, or else to the mean.
func (m *Model[T]) Predict(ctx context.Context, dst []T, x *mmchain.Operator[T]) error {
	return routinesFor[T]().predict(ctx, m, dst, x)
}

// PredictRow is Predict for one row, which has the values in the given columns, or in all of them if columns is nil.
func (m *Model[T]) PredictRow(columns []int32, values []T) (T, error) {
	return routinesFor[T]().predictRow(m, columns, values)
}

// Probabilities sets dst to a classifier's. It has a row for each of this rank's rows, and a column for each class.
func (m *Model[T]) Probabilities(ctx context.Context, dst blas.Matrix[T], x *mmchain.Operator[T]) error {
	return routinesFor[T]().probabilities(ctx, m, dst, x)
}

// Score compares the model with the labels y of this rank's rows, in one pass.
func (m *Model[T]) Score(ctx context.Context, x *mmchain.Operator[T], y []T) (Score, error) {
	return routinesFor[T]().score(ctx, m, x, y)
}

// checkModel looks at the shapes of the fields, and at the classes.
func checkModel[T blas.Float](m *Model[T]) error {
	if m == nil {
		return fmt.Errorf("%w: it is nil", ErrModel)
	}
	width, classes := 1, 0
	switch m.Family {
	case Logistic:
		classes = 2
	case Multinomial:
		width, classes = max(len(m.Classes), 2), max(len(m.Classes), 2)
	case Gaussian, Poisson:
	}
	switch err := cmp.Or(m.Family.check(), operand.Check("Coefficients", m.Coefficients)); {
	case err != nil:
		return fmt.Errorf("%w: %w", ErrModel, err)
	case len(m.Classes) != classes || m.Coefficients.Cols != width || len(m.Intercepts) != width:
		return fmt.Errorf("%w: a %s model cannot have %d classes, %d columns of coefficients and %d intercepts",
			ErrModel, string(m.Family), len(m.Classes), m.Coefficients.Cols, len(m.Intercepts))
	case !(m.Lambda >= 0):
		return fmt.Errorf("%w: its Lambda is %v", ErrModel, m.Lambda)
	}
	for i := 1; i < classes; i++ {
		if ascends := m.Classes[i-1] < m.Classes[i]; !ascends {
			return fmt.Errorf("%w: its classes do not ascend", ErrModel)
		}
	}
	return nil
}

// eachRow checks the model against X, and makes a pass that gives each row's scores to use, which may overwrite them. mistake is
// called on a sound model, with the number of this rank's rows.
func eachRow[T blas.Float](ctx context.Context, m *Model[T], x *mmchain.Operator[T], sums []float64,
	mistake func(rows int) error, use func(row int, scores, sums []float64),
) error {
	host, err := inside.Of[T](x)
	if err != nil {
		return err
	}
	rows, cols := x.Dims()
	if err = checkModel(m); err == nil && cols != m.Coefficients.Rows {
		err = fmt.Errorf("%w: X has %d columns, but the model is for %d", mmchain.ErrShape, cols, m.Coefficients.Rows)
	} else if err == nil {
		err = mistake(rows)
	}
	if err := host.Agree(ctx, err); err != nil {
		return err
	}
	return x.Apply(ctx, blas.Matrix[T]{}, m.Coefficients, sums, func(firstRow int, z blas.Matrix[T], sums []float64) error {
		scores := scratch.Get[float64](z.Cols)
		defer scratch.Put(scores)
		for i := range z.Rows {
			for j, score := range z.Data[i*z.Cols:][:z.Cols] {
				if scores[j] = float64(score) + float64(m.Intercepts[j]); !scalar.IsFinite(scores[j]) {
					return fmt.Errorf("row %d: %w", firstRow+i, krylov.ErrOverflow)
				}
			}
			use(firstRow+i, scores, sums)
		}
		return nil
	})
}

// prediction may overwrite the scores. A tie goes to the lesser label.
func prediction[T blas.Float](m *Model[T], scores []float64) T {
	switch m.Family {
	case Logistic:
		return m.Classes[oneIf(scores[0] > 0)]
	case Multinomial:
		return m.Classes[argmax(scores)]
	case Poisson:
		exponentiate(scores)
	case Gaussian:
	}
	return T(scores[0])
}

func predict[T blas.Float](ctx context.Context, m *Model[T], dst []T, x *mmchain.Operator[T]) (err error) {
	defer nameError(&err)
	return eachRow(ctx, m, x, nil, func(rows int) error {
		if len(dst) != rows {
			return fmt.Errorf("%w: dst has %d elements, but X has %d rows", mmchain.ErrShape, len(dst), rows)
		}
		return nil
	}, func(row int, scores, _ []float64) { dst[row] = prediction(m, scores) })
}

func predictRow[T blas.Float](m *Model[T], columns []int32, values []T) (_ T, err error) {
	defer nameError(&err)
	if err := checkModel(m); err != nil {
		return 0, err
	}
	w := m.Coefficients
	if columns == nil && len(values) != w.Rows && len(values) > 0 || columns != nil && len(values) != len(columns) {
		return 0, fmt.Errorf("%w: the row has %d values and %d columns, and the model is for %d", mmchain.ErrShape, len(values), len(columns), w.Rows)
	}
	scores := scratch.Get[float64](w.Cols)
	defer scratch.Put(scores)
	for c, intercept := range m.Intercepts {
		scores[c] = float64(intercept)
	}
	for j, value := range values {
		if columns != nil {
			j = int(columns[j])
		}
		if j < 0 || j >= w.Rows {
			return 0, fmt.Errorf("%w: the row has column %d, but the model is for %d", mmchain.ErrShape, j, w.Rows)
		}
		for c, coefficient := range w.Row(j) {
			scores[c] += float64(float64(value) * float64(coefficient))
		}
	}
	if slices.ContainsFunc(scores, func(score float64) bool { return !scalar.IsFinite(score) }) {
		return 0, krylov.ErrOverflow
	}
	return prediction(m, scores), nil
}

// ofEachClass returns a score for each class. pair is for a Logistic model's two.
func ofEachClass(scores []float64, pair *[2]float64) []float64 {
	if len(scores) > 1 {
		return scores
	}
	pair[1] = scores[0]
	return pair[:]
}

func probabilities[T blas.Float](ctx context.Context, m *Model[T], dst blas.Matrix[T], x *mmchain.Operator[T]) (err error) {
	defer nameError(&err)
	return eachRow(ctx, m, x, nil, func(rows int) error {
		if !m.Family.classifies() {
			return fmt.Errorf("%w: a %s model has no classes", ErrModel, string(m.Family))
		}
		if dst.Rows != rows || dst.Cols != len(m.Classes) {
			return fmt.Errorf("%w: dst is %d×%d, but there are %d rows and %d classes", mmchain.ErrShape, dst.Rows, dst.Cols, rows, len(m.Classes))
		}
		return operand.Check("dst", dst)
	}, func(row int, scores, _ []float64) {
		p := ofEachClass(scores, new([2]float64))
		softmax(p)
		for class, probability := range p {
			dst.Data[row*dst.Stride+class] = T(probability)
		}
	})
}

func score[T blas.Float](ctx context.Context, m *Model[T], x *mmchain.Operator[T], y []T) (_ Score, err error) {
	defer nameError(&err)
	var sums [3]float64 // the rows, those that are correct, and the loss
	err = eachRow(ctx, m, x, sums[:], func(rows int) error { return (&labels[T]{family: m.Family, y: y}).check(rows) },
		func(row int, scores, sums []float64) {
			if sums[0]++; m.Family.classifies() {
				sums[1] += float64(oneIf(prediction(m, scores) == y[row]))
			}
			sums[2] += lossOf(m, scores, y[row])
		})
	if err != nil {
		return Score{}, err
	}
	s := Score{Rows: int64(sums[0]), Correct: int64(sums[1]), Loss: sums[2], Objective: sums[2]}
	for j := range m.Coefficients.Rows {
		s.Objective += penalty(m.Lambda, m.Coefficients.Row(j))
	}
	return s, nil
}

// lossOf overwrites the scores.
func lossOf[T blas.Float](m *Model[T], scores []float64, label T) float64 {
	y, z := float64(label), scores[0]
	switch m.Family {
	case Gaussian:
		return float64((z - y) * (z - y) / 2)
	case Poisson:
		exponentiate(scores)
		return scores[0] - float64(y*z) + saturated(y)
	case Logistic, Multinomial:
	}
	class := oneIf(label == m.Classes[1]) // of two, without a branch
	if len(m.Classes) > 2 {
		class, _ = slices.BinarySearch(m.Classes, label)
	}
	if class == len(m.Classes) || m.Classes[class] != label {
		return math.Inf(1)
	}
	p := ofEachClass(scores, new([2]float64))
	own := p[class]
	greatest, logSum := softmax(p)
	return greatest - own + logSum
}
