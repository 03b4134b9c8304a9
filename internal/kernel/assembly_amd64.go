//go:build !purego && !noasm

package kernel

import (
	"encoding/binary"

	"golang.org/x/sys/cpu"

	"github.com/ballast/ballast/internal/tuning"
)

func vendor() uint64

func signature() uint64

// tuned returns the kernels that suit this core. All the choices give the same bits, and differ in how they use the caches.
func tuned(usual, intel *Family) *Family {
	switch core := tuning.CoreOf(string(binary.LittleEndian.AppendUint64(nil, vendor())), uint32(signature())); {
	case core.Prefetches: // whose streams are narrow already
		return intel
	case core.NarrowStreams:
		f := *usual
		f.Float32.uncached, f.Float64.uncached = &avx128.Float32, &avx128.Float64
		f.Complex64.uncached, f.Complex128.uncached = &avx128.Complex64, &avx128.Complex128
		return &f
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
