package conformance

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/ballast/ballast/backend"
)

var update = flag.Bool("update", false, "write the portable backend's hashes, instead of checking them")

// The file holds a hash of each routine's results. After a deliberate change to the order of a sum, run
//
//	BALLAST_BACKEND=portable go test -run PortableBits . -update
func TestPortableBitsAreTheSameOnEveryCPU(t *testing.T) {
	const path = "testdata/portable_bits.txt"
	if backend.Current().Name != "portable" {
		t.Skip("other backends have bits of their own")
	}
	var got strings.Builder
	for _, r := range routines {
		hash, rng := sha256.New(), rand.New(rand.NewPCG(1, 2))
		calls := r.randomCalls(rng, max(len(r.allFlags()), 4), r.geometry.small(), r.geometry.uniform(19))
		for _, c := range append(calls, r.randomCalls(rng, 1, r.geometry.threaded)...) {
			p := c.poisoned(rng).withFractions(rng)
			hash.Write(fmt.Append(nil, p.bind(impl)()))
			for _, o := range p.each {
				hash.Write(o.data)
			}
		}
		fmt.Fprintf(&got, "%s %.8x\n", r.name, hash.Sum(nil))
	}
	rng, hash := rand.New(rand.NewPCG(1, 2)), sha256.New()
	for range 200 {
		a, b, x, y := rng.Float64(), rng.Float64(), rng.Float64(), rng.Float64()
		hash.Write(fmt.Append(nil, fmt.Sprint(impl.Drotg(a, b)), fmt.Sprint(impl.Drotmg(a, b, x, y))))
	}
	fmt.Fprintf(&got, "rotations %.8x\n", hash.Sum(nil))

	if *update {
		if err := os.WriteFile(path, []byte(got.String()), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(got.String()) {
		if !strings.Contains(string(want), strings.TrimSpace(line)) {
			t.Errorf("other bits than those in %s: %s", path, line)
		}
	}
}
