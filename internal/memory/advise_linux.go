package memory

import (
	"bytes"
	"os"
	"sync"
	"syscall"
	"unsafe"
)

// Advice is a hint, so its failure does not matter.

func adviseHugePages(mapping []byte) { _ = syscall.Madvise(mapping, syscall.MADV_HUGEPAGE) }

// discard also stops the kernel from filling the pages in again, to make a huge one.
func discard(mapping []byte, keep int) {
	page := os.Getpagesize()
	if keep = (keep + page - 1) / page * page; keep < len(mapping) {
		_ = syscall.Madvise(mapping[keep:], syscall.MADV_NOHUGEPAGE)
		_ = syscall.Madvise(mapping[keep:], syscall.MADV_DONTNEED)
	}
}

// hugePagesOnRequest reports whether only advised memory gets huge pages. Then to advise against them is the same as to
// give no advice, which is a state that no call can restore.
var hugePagesOnRequest = sync.OnceValue(func() bool {
	setting, _ := os.ReadFile("/sys/kernel/mm/transparent_hugepage/enabled")
	return bytes.Contains(setting, []byte("[madvise]"))
})

// requestHugePages advises the whole huge pages within zeros, and returns them. The caller must withdraw that advice. It belongs
// to the addresses, so it would outlive the array: the kernel would then fill in again the free pages that the Go runtime gives
// back, without the runtime's knowledge.
func requestHugePages(zeros []byte) (advised []byte) {
	if !hugePagesOnRequest() {
		return nil
	}
	zeros = zeros[-uintptr(unsafe.Pointer(&zeros[0]))%hugePage:]
	advised = zeros[:len(zeros)/hugePage*hugePage]
	adviseHugePages(advised)
	return advised
}

func withdrawHugePages(advised []byte) {
	if len(advised) > 0 {
		_ = syscall.Madvise(advised, syscall.MADV_NOHUGEPAGE)
	}
}
