//go:build !purego && !noasm

package kernel

import (
	"encoding/binary"

	"golang.org/x/sys/cpu"
)

func vendor() uint64

// tuned picks between two families that give the same bits, and differ in how they use the caches.
func tuned(usual, intel *Family) *Family {
	if vendor() == binary.LittleEndian.Uint64([]byte("GenuineIntel")) {
		return intel
	}
	return usual
}

func assembly(name string) (f *Family, missing string) {
	x := &cpu.X86
	switch {
	case name == "neon":
		return nil, "it needs arm64, and this is amd64"
	case !x.HasAVX || !x.HasAVX2 || !x.HasFMA:
		return nil, "the CPU lacks AVX, AVX2 or FMA, or GODEBUG turns it off"
	case name == "avx2":
		return tuned(&avx2, &avx2Intel), ""
	case !x.HasAVX512 || !x.HasAVX512F || !x.HasAVX512DQ || !x.HasAVX512VL || !x.HasBMI2:
		return nil, "the CPU lacks AVX-512 (F, DQ, VL) or BMI2, or GODEBUG turns it off"
	}
	return tuned(&avx512, &avx512Intel), ""
}
