package sparse

import (
	"testing"

	"github.com/ballast/ballast/internal/span"
)

func TestOnlyABandRunsInPhases(t *testing.T) {
	band, full := make([]span.Span, 1024), make([]span.Span, 1024)
	for i := range band {
		band[i], full[i] = span.Of(100*i, 100*i+120), span.Of(0, 6420)
	}
	if s := newSchedule(band, 12); len(s.phases) != 2 || len(s.phases[0]) != 16 || s.layered != nil {
		t.Errorf("a band has %+v, want two phases of 16 parts", s)
	}
	if s := newSchedule(full, 80); len(s.layered) != 4 || s.phases != nil {
		t.Errorf("full rows have %+v, want 4 layered parts", s)
	}
}
