package ranks

import "testing"

func TestOnlyVectorBackendsRoundAlike(t *testing.T) {
	usual := Rounding("avx2", "avx2", "amd64")
	for rank, isAlike := range map[[3]string]bool{
		{"avx512", "avx512", "amd64"}: true, {"neon", "neon", "arm64"}: true, {"portable", "portable", "amd64"}: false, {"netlib", "avx2", "amd64"}: false,
	} {
		if got := Rounding(rank[0], rank[1], rank[2]); (got == usual) != isAlike {
			t.Errorf("%v has %q, beside %q", rank, got, usual)
		}
	}
	if Rounding("portable", "portable", "386") != Rounding("portable", "portable", "riscv64") || Rounding("netlib", "avx2", "amd64") == Rounding("netlib", "avx512", "amd64") {
		t.Error("portable kernels are the same on every CPU, and a native library is not")
	}
}
