package memory

import "syscall"

// adviseHugePages is a hint, so its failure does not matter.
func adviseHugePages(bytes []byte) { _ = syscall.Madvise(bytes, syscall.MADV_HUGEPAGE) }
