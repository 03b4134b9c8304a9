package memory

import (
	"os"
	"syscall"
)

// Advice is a hint, so its failure does not matter.

func adviseHugePages(bytes []byte) { _ = syscall.Madvise(bytes, syscall.MADV_HUGEPAGE) }

// discard also stops the kernel from filling the pages in again, to make a huge one.
func discard(mapping []byte, keep int) {
	page := os.Getpagesize()
	if keep = (keep + page - 1) / page * page; keep < len(mapping) {
		_ = syscall.Madvise(mapping[keep:], syscall.MADV_NOHUGEPAGE)
		_ = syscall.Madvise(mapping[keep:], syscall.MADV_DONTNEED)
	}
}
