//go:build !unix

package memory

func allocate(size int) ([]byte, error) { return make([]byte, size), nil }

func release([]byte) error { return nil }

// tryMapping cannot tell without allocating.
func tryMapping(int) error { return nil }
