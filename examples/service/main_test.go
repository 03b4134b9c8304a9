package main

import (
	"errors"
	"io"
	"log"
	"slices"
	"strings"
	"testing"

	"github.com/ballast/ballast/backend"
	"github.com/ballast/ballast/mmchain/budget"
	"github.com/ballast/ballast/mmchain/plan"
)

func TestAnswersDoNotDependOnTheBudget(t *testing.T) {
	backend.SetThreads(2)
	defer backend.SetThreads(0)
	const rows = 3000
	want, err := serve(t.Context(), budget.New("ample", budget.Unlimited), rows, log.New(io.Discard, "", 0))
	if err != nil || want[0] < 1 {
		t.Fatalf("got %v, %v", want, err)
	}
	var report strings.Builder
	tight := budget.New("tight", 6<<20)
	got, err := serve(t.Context(), tight, rows, log.New(&report, "", 0))
	if err != nil || !slices.Equal(got, want) || tight.Status().Used != 0 {
		t.Errorf("got %v, %v, want %v; %d bytes are still reserved\n%s", got, err, want, tight.Status().Used, &report)
	}
	if _, err := serve(t.Context(), budget.New("tiny", 1000), rows, log.New(io.Discard, "", 0)); !errors.Is(err, plan.ErrNoFit) ||
		!strings.Contains(err.Error(), "half of -memory, so it must be at least") {
		t.Errorf("in 1000 bytes: %v", err)
	}
}
