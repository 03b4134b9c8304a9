//go:build !purego && !noasm

package kernel

// Go itself requires Advanced SIMD on arm64.
func assembly(name string) (f *Family, missing string) {
	if name != "neon" {
		return nil, "it needs amd64, and this is arm64"
	}
	return &neon, ""
}
