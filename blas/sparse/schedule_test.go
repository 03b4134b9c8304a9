package sparse

import "testing"

func TestOnlyABandRunsInPhases(t *testing.T) {
	band, full := make([]span, 1024), make([]span, 1024)
	for i := range band {
		band[i], full[i] = span{100 * i, 100*i + 120}, span{0, 6420}
	}
	if s := newSchedule(band, 12); len(s.phases) != 2 || len(s.phases[0]) != 16 || s.layered != nil {
		t.Errorf("a band has %+v, want two phases of 16 parts", s)
	}
	if s := newSchedule(full, 80); len(s.layered) != 4 || s.phases != nil {
		t.Errorf("full rows have %+v, want 4 layered parts", s)
	}
}
