// Package limits runs the loops that bound any kernel's speed, for benchmarks. It takes a backend's name, and panics
// if that has no assembly.
package limits

type loops struct {
	flopsPerStep int
	multiplyAdd  func(steps int)
	// read takes n elements from each of 1, 4 or 8 streams, which start stride elements apart.
	read map[int]func(n int, x *float64, stride int)
}

// MultiplyAdd does about so many float64 operations, in registers.
func MultiplyAdd(backend string, flops int) {
	const mostSteps = 10_000
	l := assembly[backend]
	for steps := flops / l.flopsPerStep; steps > 0; steps -= mostSteps {
		l.multiplyAdd(min(steps, mostSteps))
	}
}

// Narrowest names the loops with the narrowest vectors, which may read main memory faster than a backend's own.
func Narrowest(backend string) string {
	if _, ok := assembly["avx128"]; ok {
		return "avx128"
	}
	return backend
}

// Read loads x as 1, 4 or 8 distant streams.
func Read(backend string, x []float64, streams int) {
	const mostElements = 8 << 10
	read, length := assembly[backend].read[streams], len(x)/streams
	for i := 0; i < length; i += mostElements {
		read(min(mostElements, length-i), &x[i], length)
	}
}
