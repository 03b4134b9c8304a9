package mpi_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/ballast/ballast/blas/sparse/libsvm"
	"github.com/ballast/ballast/mmchain"
	"github.com/ballast/ballast/mmchain/mpi"
)

func loadError(ctx context.Context, w *mpi.World, format []libsvm.Option, options ...mmchain.Option) error {
	_, _, err := mpi.Load[float64](ctx, w, "absent.svm", format, options...)
	return err
}

func classesError(ctx context.Context, w *mpi.World) error {
	_, err := mpi.Classes(ctx, w, []float64{1})
	return err
}

func panicOf(f func()) (value any) {
	defer func() { value = recover() }()
	f()
	return nil
}

func TestANilWorldIsNamed(t *testing.T) {
	var w *mpi.World
	for name, got := range map[string]any{
		"Close":   w.Close(),
		"Agree":   w.Agree(nil),
		"Sum":     w.Sum(t.Context(), nil),
		"Load":    loadError(t.Context(), w, nil),
		"Classes": classesError(t.Context(), w),
		"Rank":    panicOf(func() { w.Rank() }),
		"Size":    panicOf(func() { w.Size() }),
		"Share":   panicOf(func() { w.Share(1) }),
		"Across":  panicOf(func() { mpi.Across(w) }),
	} {
		if !strings.Contains(fmt.Sprint(got), "the *World is nil") {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestANilContextIsAnError(t *testing.T) {
	var ctx context.Context
	w := new(mpi.World)
	for name, err := range map[string]error{"Sum": w.Sum(ctx, nil), "Load": loadError(ctx, w, nil), "Classes": classesError(ctx, w)} {
		if err == nil || !strings.Contains(err.Error(), "the context is nil") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestANilOptionIsAnError(t *testing.T) {
	w := new(mpi.World)
	for text, err := range map[string]error{
		"format[0] is nil":  loadError(t.Context(), w, []libsvm.Option{nil}),
		"options[1] is nil": loadError(t.Context(), w, nil, mmchain.Packed(), nil),
	} {
		if !errors.Is(err, mmchain.ErrOption) || !strings.Contains(err.Error(), text) {
			t.Errorf("got %v, want %q", err, text)
		}
	}
}

func TestTheZeroWorldIsThisProcessAlone(t *testing.T) {
	var w mpi.World
	values := []float64{3}
	if err := errors.Join(w.Agree(nil), w.Sum(t.Context(), values), w.Close()); err != nil || values[0] != 3 {
		t.Errorf("got %v and %v", values, err)
	}
	if first, end := w.Share(5); w.Rank() != 0 || w.Size() != 1 || first != 0 || end != 5 {
		t.Errorf("rank %d of %d has %d to %d", w.Rank(), w.Size(), first, end)
	}
}
