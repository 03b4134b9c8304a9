package tuning

// Core is the choices that have been measured on one family of x86 cores, and belong to it alone. They change no bit.
// The zero Core, which is what Zen 3 wants, serves any that has no row.
type Core struct {
	// Prefetches selects the kernels that prefetch in main memory and in gemm, and not along a matrix's rows, with wide blocks of B.
	Prefetches bool
	// NarrowStreams selects 128-bit kernels for vectors in main memory, since wider loads overtake the core's own prefetcher.
	NarrowStreams bool
}

// CoreOf returns the row for a CPU, from the first eight letters of its maker's name and CPUID's signature.
func CoreOf(maker string, signature uint32) Core {
	family, model := signature>>8&0xf+signature>>20&0xff, signature>>4&0xf|signature>>12&0xf0
	switch {
	case maker == "GenuineI": // measured on Skylake and Sapphire Rapids
		return Core{Prefetches: true, NarrowStreams: true}
	case maker == "Authenti" && family == 0x19 && (model>>4 == 1 || model >= 0x60): // Zen 4. The family's other models are Zen 3.
		return Core{NarrowStreams: true}
	}
	return Core{}
}
