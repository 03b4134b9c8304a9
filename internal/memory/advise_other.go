//go:build !linux

package memory

func adviseHugePages([]byte) {}

func discard([]byte, int) {}

func requestHugePages([]byte) []byte { return nil }

func withdrawHugePages([]byte) {}
