//go:build linux && (amd64 || arm64)

package conformance

import (
	"slices"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/ballast/ballast/blas"
)

// A native library would see these strides cut down to a C int, so they must reach the Go kernels.
func TestStridesBeyondACInt(t *testing.T) {
	const far = 1<<32 + 1
	bytes, err := unix.Mmap(-1, 0, 4*(far+2), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE|unix.MAP_NORESERVE)
	if err != nil {
		t.Skip("cannot reserve the addresses:", err)
	}
	defer func() {
		if err := unix.Munmap(bytes); err != nil {
			t.Error(err)
		}
	}()
	a := unsafe.Slice((*float32)(unsafe.Pointer(&bytes[0])), far+2)
	a[0], a[1], a[far], a[far+1] = 1, 2, 3, 4
	ones, out := []float32{1, 1}, make([]float32, 2)
	expect := func(name string, got []float32, want ...float32) {
		if !slices.Equal(got, want) {
			t.Errorf("%s gave %v, want %v", name, got, want)
		}
	}

	expect("Sdot, Sasum", []float32{impl.Sdot(2, a, far, ones, 1), impl.Sasum(2, a, far)}, 4, 4)
	impl.Sgemv(blas.NoTrans, 2, 2, 1, a, far, ones, 1, 0, out, 1)
	expect("Sgemv", out, 3, 7)
	impl.Ssymv(blas.Lower, 2, 1, a, far, ones, 1, 0, out, 1)
	expect("Ssymv", out, 4, 7)
	impl.Sgemm(blas.NoTrans, blas.NoTrans, 1, 2, 2, 1, ones, 2, a, far, 0, out, 2)
	expect("Sgemm", out, 4, 6)
	impl.Strsm(blas.Left, blas.Lower, blas.NoTrans, blas.NonUnit, 2, 1, 2, a, far, out, 1)
	expect("Strsm", out, 8, -3)
}
