package ranks

import "encoding/binary"

// These identify how this version of Ballast rounds. They are digests of the files in internal/tests/golden, whose test keeps
// them current. Only tests change them.
var (
	VectorBits   = "64536427"
	PortableBits = "8f781db8"
)

// Rounding describes the results of a backend, so that ranks with the same description have the same bits. kernels is the backend
// that does a native one's chains, and arch is a GOARCH.
func Rounding(backend, kernels, arch string) string {
	description := "vector kernels with the bits " + VectorBits
	if kernels == "portable" {
		description = "portable kernels with the bits " + PortableBits
	}
	if backend != kernels { // a native library follows the CPU
		description = backend + " for " + kernels + " on " + arch + ", and " + description
	}
	if binary.NativeEndian.Uint16([]byte{1, 0}) != 1 { // ranks exchange numbers as bytes
		description += ", big-endian"
	}
	return description
}
