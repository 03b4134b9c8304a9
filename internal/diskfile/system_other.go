//go:build !linux

package diskfile

import "os"

func inMemory(string) bool { return false }

// ReadAhead leaves it to the system to notice that reads are in order.
func ReadAhead(*os.File) {}
