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

// prefaultHugePages withdraws its advice at once. Advice belongs to the addresses, so it would outlive the array: the
// kernel would then fill in again the free pages that the Go runtime gives back, without the runtime's knowledge.
func prefaultHugePages(zeros []byte) {
	const hugePage = 2 << 20
	if !hugePagesOnRequest() {
		return
	}
	zeros = zeros[-uintptr(unsafe.Pointer(&zeros[0]))%hugePage:]
	zeros = zeros[:len(zeros)/hugePage*hugePage]
	adviseHugePages(zeros)
	for i := 0; i < len(zeros); i += hugePage {
		zeros[i] = 0
	}
	_ = syscall.Madvise(zeros, syscall.MADV_NOHUGEPAGE)
}
