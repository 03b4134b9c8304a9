package sparse

import "testing"

func TestBandsShareTwoLayers(t *testing.T) {
	band, full := make([]span, 64), make([]span, 64)
	for i := range band {
		band[i], full[i] = span{100 * i, 100*i + 120}, span{0, 6420}
	}
	if l := newLayering(band, 2); len(l.parts) != 64 || l.layers != 2 {
		t.Errorf("a band has %d parts on %d layers, want 64 on 2", len(l.parts), l.layers)
	}
	if l := newLayering(full, 5); len(l.parts) != 4 || l.layers != 4 {
		t.Errorf("full rows have %d parts on %d layers, want 4 on 4", len(l.parts), l.layers)
	}
}
