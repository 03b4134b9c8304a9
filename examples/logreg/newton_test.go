package main

import (
	"context"
	"log"
	"math"
	"strings"
	"testing"

	"github.com/ballast/ballast/examples/internal/cli/clitest"
)

// hyperbola is √(1 + (w − centre)²). Full Newton steps diverge from further than 1 from its centre.
type hyperbola struct {
	centre, height float64
	wrongGradient  bool
}

func (*hyperbola) size() int { return 1 }

func (h *hyperbola) loss(_ context.Context, gradient, weights []float64) (float64, error) {
	h.height = math.Hypot(1, weights[0]-h.centre)
	gradient[0] = (weights[0] - h.centre) / h.height
	if h.wrongGradient {
		gradient[0] = -gradient[0]
	}
	return h.height, nil
}

func (h *hyperbola) hessianTimes(_ context.Context, dst, v []float64) error {
	dst[0] = v[0] / (h.height * h.height * h.height)
	return nil
}

func (h *hyperbola) hessianDiagonal(ctx context.Context, dst []float64) error {
	return h.hessianTimes(ctx, dst, []float64{1})
}

func TestLineSearchTamesOvershoot(t *testing.T) {
	var progress strings.Builder
	weights, objective, err := minimise(t.Context(), &hyperbola{centre: 10}, 0, 20, log.New(&progress, "", 0))
	if err != nil || !clitest.Near(weights[0], 10, 1e-6) || !clitest.Near(objective, 1, 1e-12) {
		t.Errorf("got %v at %v, %v; want 1 at 10\n%s", objective, weights, err, &progress)
	}
}

func TestFailedLineSearchKeepsTheLastPoint(t *testing.T) {
	var progress strings.Builder
	weights, objective, err := minimise(t.Context(), &hyperbola{centre: 1, wrongGradient: true}, 0, 20, log.New(&progress, "", 0))
	if err != nil || weights[0] != 0 || !clitest.Near(objective, math.Sqrt2, 1e-15) || !strings.Contains(progress.String(), "no further progress") {
		t.Errorf("got %v at %v, %v; want √2 at 0 and a warning\n%s", objective, weights, err, &progress)
	}
}
