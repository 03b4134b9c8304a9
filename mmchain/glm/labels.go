package glm

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/inside"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/mmchain"
)

// mostClasses bounds the list of classes, which is made before any memory is planned for it.
const mostClasses = 1 << 16

// labels are this rank's, with what is known of those of all ranks.
type labels[T blas.Float] struct {
	family     Family
	y, weights []T // weights may be nil
	classes    []T // ascending
}

// width returns the scores that a row has.
func (l *labels[T]) width() int {
	if l.family == Multinomial {
		return len(l.classes)
	}
	return 1
}

func (l *labels[T]) weight(row int) float64 {
	if l.weights == nil {
		return 1
	}
	return float64(l.weights[row])
}

// check looks at each label and weight by itself.
func (l *labels[T]) check(rows int) error {
	if len(l.y) != rows {
		return fmt.Errorf("%w: y has %d elements, but X has %d rows", mmchain.ErrShape, len(l.y), rows)
	}
	if l.weights != nil && len(l.weights) != rows {
		return fmt.Errorf("%w: Weights has %d elements, but X has %d rows", mmchain.ErrShape, len(l.weights), rows)
	}
	return cmp.Or(checkNumbers("the label", l.y, l.family != Poisson), checkNumbers("the weight", l.weights, false))
}

func checkNumbers[T blas.Float](name string, values []T, mayBeNegative bool) error {
	for row, value := range values {
		if !scalar.IsFinite(value) {
			return fmt.Errorf("%w: %s of row %d is %v", ErrNotFinite, name, row, value)
		}
		if !mayBeNegative && value < 0 {
			return fmt.Errorf("%w: %s of row %d is %v, but must be at least 0", ErrLabels, name, row, value)
		}
	}
	return nil
}

// findClasses sets those of all ranks, and may turn Logistic into Multinomial. A class whose rows all weigh nothing is left out.
func (l *labels[T]) findClasses(ctx context.Context, host inside.Operator[T]) error {
	own, mistake := l.ownClasses()
	if err := host.Agree(ctx, mistake); err != nil {
		return err
	}
	all, err := host.Gather(ctx, own)
	if err != nil {
		return err
	}
	distinct := slices.Concat(all...)
	slices.Sort(distinct)
	distinct = slices.Compact(distinct)
	for _, label := range distinct {
		l.classes = append(l.classes, T(label))
	}
	if len(distinct) > 2 {
		l.family = Multinomial
	}
	if len(distinct) == 1 {
		return fmt.Errorf("%w: every row has label %v, but a classifier needs at least two classes", ErrLabels, l.classes[0])
	}
	return checkClasses(distinct)
}

func (l *labels[T]) ownClasses() (distinct []float64, err error) {
	first, last := T(math.NaN()), T(math.NaN())
	for row, label := range l.y {
		// Two classes come in an order that no branch could predict, so both are tested without one.
		if oneIf(label == first)|oneIf(label == last) == 1 || l.weight(row) == 0 {
			continue
		}
		if place, isKnown := slices.BinarySearch(distinct, float64(label)); !isKnown {
			distinct = slices.Insert(distinct, place, float64(label)+0) // which turns −0 into 0
			first, last = T(distinct[0]), T(distinct[len(distinct)-1])
		}
		if len(distinct) > mostClasses {
			break
		}
	}
	return distinct, checkClasses(distinct)
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

func checkClasses(distinct []float64) error {
	const mistaken = "%w: the labels look like a regression target, not classes"
	if len(distinct) > mostClasses {
		return fmt.Errorf(mistaken+": there are more than %d different ones", ErrLabels, mostClasses)
	}
	if i := slices.IndexFunc(distinct, func(label float64) bool { return label != math.Trunc(label) }); i >= 0 && len(distinct) > 2 {
		return fmt.Errorf(mistaken+": there are %d different ones, and %v is not an integer", ErrLabels, len(distinct), distinct[i])
	}
	return nil
}

// totals are weighted sums over all ranks.
type totals struct {
	mass float64 // the weights
	// ofLabels is Σy, or else the weight of each class.
	ofLabels []float64
	// constant is the part of the Poisson loss that no score changes: Σ y·log y − y.
	constant float64
}

func (l *labels[T]) sum(ctx context.Context, host inside.Operator[T]) (totals, error) {
	sums := make([]float64, 2+max(len(l.classes), 1))
	// Runs are summed apart, which keeps the rounding errors small.
	const run = 1 << 10
	partial := make([]float64, len(sums))
	for from := 0; from < len(l.y); from += run {
		for row := from; row < min(from+run, len(l.y)); row++ {
			l.addRow(row, partial)
		}
		blas.Axpy(1, partial, sums)
		clear(partial)
	}
	t := totals{ofLabels: sums[2:]}
	if err := host.Sum(ctx, sums); err != nil {
		return t, err
	}
	if t.mass, t.constant = sums[0], sums[1]; t.mass == 0 {
		return t, fmt.Errorf("%w: there are no rows, or none with any weight", ErrLabels)
	}
	return t, nil
}

func (l *labels[T]) addRow(row int, sums []float64) {
	w, y := l.weight(row), float64(l.y[row])
	switch sums[0] += w; {
	case w == 0:
	case l.family == Logistic:
		sums[2+oneIf(l.y[row] == l.classes[1])] += w
	case l.family == Multinomial:
		class, _ := slices.BinarySearch(l.classes, l.y[row])
		sums[2+class] += w
	default:
		if sums[2] += float64(w * y); l.family == Poisson {
			sums[1] += float64(w * saturated(y))
		}
	}
}

// saturated returns y·log y − y, which is zero at zero.
func saturated(y float64) float64 { return float64(y*log(y+0x1p-1000)) - y }

// nullIntercepts returns the best intercepts for W = 0.
func (l *labels[T]) nullIntercepts(t *totals) ([]float64, error) {
	switch l.family {
	case Gaussian:
		return []float64{t.ofLabels[0] / t.mass}, nil
	case Logistic:
		return []float64{log(t.ofLabels[1]) - log(t.ofLabels[0])}, nil
	case Poisson:
		if t.ofLabels[0] == 0 {
			return nil, fmt.Errorf("%w: every count is 0, so the intercept would be −Inf", ErrLabels)
		}
		return []float64{log(t.ofLabels[0]) - log(t.mass)}, nil
	}
	logs, mean := make([]float64, len(t.ofLabels)), 0.0
	for class, weight := range t.ofLabels {
		logs[class] = log(weight)
		mean += logs[class] / float64(len(logs))
	}
	for class := range logs {
		logs[class] -= mean
	}
	return logs, nil
}
