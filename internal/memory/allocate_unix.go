//go:build unix

package memory

import "syscall"

func allocate(size int) ([]byte, error) {
	return syscall.Mmap(-1, 0, size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
}

func release(bytes []byte) error { return syscall.Munmap(bytes) }

func tryMapping(size int) error {
	bytes, err := allocate(size)
	if err != nil {
		return err
	}
	return release(bytes)
}
