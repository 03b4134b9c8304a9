package registry

import "sync/atomic"

// Selections counts how often the candidates were listed, which each selection does once.
var Selections atomic.Int32

func init() {
	candidates = func() []candidate {
		Selections.Add(1)
		return compiledIn()
	}
}
