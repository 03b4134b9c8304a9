package tuning

import "testing"

func TestCoresFindTheirRows(t *testing.T) {
	for name, c := range map[string]struct {
		maker     string
		signature uint32
		want      Core
	}{
		"Zen 2, Rome":     {"Authenti", 0x830f10, Core{}},
		"Zen 3, Milan":    {"Authenti", 0xa00f11, Core{}},
		"Zen 3, Cezanne":  {"Authenti", 0xa50f00, Core{}},
		"Zen 4, Genoa":    {"Authenti", 0xa10f11, Core{NarrowStreams: true}},
		"Zen 4, Raphael":  {"Authenti", 0xa60f12, Core{NarrowStreams: true}},
		"Zen 5, Turin":    {"Authenti", 0xb00f21, Core{}},
		"Sapphire Rapids": {"GenuineI", 0x806f8, Core{Prefetches: true, NarrowStreams: true}},
	} {
		if got := CoreOf(c.maker, c.signature); got != c.want {
			t.Errorf("%s has %+v, want %+v", name, got, c.want)
		}
	}
}
