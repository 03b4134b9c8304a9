//go:build !linux

package memory

func adviseHugePages([]byte) {}

func discard([]byte, int) {}

func prefaultHugePages([]byte) {}
