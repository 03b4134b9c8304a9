package plan_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/ballast/ballast/mmchain/plan"
)

func TestZeroValues(t *testing.T) {
	_, price := plan.Price(plan.Problem{}, plan.Candidate{})
	_, size := plan.SizeOf(plan.Shape{}, "", plan.ObjectCosts{})
	_, order := plan.Order(plan.Chain{})
	_, estimate := plan.EstimateNonZeros(plan.Factor{})
	for i, err := range []error{price, size, order, estimate} {
		if !errors.Is(err, plan.ErrInvalid) {
			t.Errorf("call %d: got %v, want %v", i, err, plan.ErrInvalid)
		}
	}
	if _, err := plan.Choose(plan.Problem{}); !errors.Is(err, plan.ErrNoFit) {
		t.Errorf("with a limit of zero, got %v", err)
	}
	if text := (plan.Plan{}).String() + (plan.Tree{}).String(); strings.Count(text, "0 × 0") != 2 {
		t.Errorf("a zero plan and tree print as\n%s", text)
	}
}

func TestNilIsNamed(t *testing.T) {
	for want, call := range map[string]func(){
		"plan: the Factor is nil": func() { (*plan.Factor)(nil).Dims() },
		"plan: the Step is nil":   func() { plan.Tree{}.Name(nil) },
	} {
		func() {
			defer func() {
				if got := recover(); got != want {
					t.Errorf("panic %v, want %s", got, want)
				}
			}()
			call()
		}()
	}
}
