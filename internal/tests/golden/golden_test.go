package golden

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ballast/ballast/internal/ranks"
)

// Ranks compare these to find a version of Ballast that rounds differently.
func TestRanksKnowHowThisVersionRounds(t *testing.T) {
	for name, c := range map[string][2]string{"VectorBits": {vector, ranks.VectorBits}, "PortableBits": {portable, ranks.PortableBits}} {
		hashes := slices.DeleteFunc(linesOf(c[0]), func(line string) bool { return sectionOf(line) == "" })
		if want := fmt.Sprintf("%.4x", sha256.Sum256([]byte(strings.Join(hashes, "\n")))); c[1] != want {
			t.Errorf("the hashes have changed, so set ranks.%s to %q", name, want)
		}
	}
}

func TestEveryDifferenceIsFound(t *testing.T) {
	section := func(lists ...[]float64) *Section {
		s := &Section{name: "sums"}
		for i, list := range lists {
			Numbers(s, fmt.Sprint(i), list)
		}
		return s
	}
	a, b, c := 0.1, 0.2, 0.3
	text := "other: 0 00\r\n" + strings.Join(section([]float64{a + b + c}, nil).lines, "\r\n")
	for name, c := range map[string]struct {
		got         *Section
		differences int
	}{
		"the same":      {section([]float64{a + b + c}, nil), 0},
		"another order": {section([]float64{a + (b + c)}, nil), 1},
		"one left out":  {section([]float64{a + b + c}), 1},
	} {
		if got := c.got.differences(text); len(got) != c.differences {
			t.Errorf("%s: got %q", name, got)
		}
	}
}
