package budget

import "testing"

func TestUnmadeValuesPanicByName(t *testing.T) {
	wantPanic := func(want string, calls ...func()) {
		for i, call := range calls {
			func() {
				defer func() {
					if got := recover(); got != want {
						t.Errorf("call %d: panic %v, want %s", i, got, want)
					}
				}()
				call()
			}()
		}
	}
	for _, b := range []*Budget{nil, {}} {
		wantPanic(unmadeBudget, func() { b.Child("", 1) }, func() { b.Status() }, func() { b.Headroom() }, func() { b.Ceiling() },
			func() { b.SetLimit(1) }, func() { b.SetPriority(1) },
			func() { _, _ = b.Reserve(t.Context(), 1) }, func() { _, _ = b.TryReserve(0) })
	}
	for _, r := range []*Reservation{nil, {}} {
		wantPanic(unmadeReservation, func() { _ = r.TryGrow(1) }, func() { r.ShrinkTo(0) }, r.Release)
	}
	wantPanic(unmadeBudget, func() { (*Budget)(nil).Name() })
	wantPanic(unmadeReservation, func() { (*Reservation)(nil).Bytes() })
}
