//go:build !purego && !noasm

package kernel

import "golang.org/x/sys/cpu"

func assembly(name string) (f *Family, missing string) {
	x := &cpu.X86
	switch {
	case name == "neon":
		return nil, "it needs arm64, and this is amd64"
	case !x.HasAVX2 || !x.HasFMA:
		return nil, "the CPU lacks AVX2 or FMA"
	case name == "avx2":
		return &avx2, ""
	case !x.HasAVX512F || !x.HasAVX512DQ || !x.HasAVX512VL || !x.HasBMI2:
		return nil, "the CPU lacks AVX-512 (F, DQ, VL) or BMI2"
	}
	return &avx512, ""
}
