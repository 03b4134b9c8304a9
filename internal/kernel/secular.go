package kernel

// Origin is a pole of a secular equation, from which the others are measured. The distance to a pole x is
// (x − At)·(Slope·x + Offset): that is x − At, or else x² − At² without cancellation.
type Origin struct{ At, Slope, Offset float64 }

// Distance returns that to x.
func (o Origin) Distance(x float64) float64 {
	return float64((x - o.At) * (float64(o.Slope*x) + o.Offset))
}

// SecularSums returns Σ w/(distance − shift) over the poles, and its derivative Σ w/(distance − shift)².
func SecularSums(s *Set[float64], poles, w []float64, o Origin, shift float64, space *[2]float64) (sum, slope float64) {
	s.secularSums(len(poles), first(poles, 0), first(w, len(poles)), o.At, o.Slope, o.Offset, shift, first(space[:], 2))
	return space[0], space[1]
}

// SecularVector sets v = z/(distance − shift), and returns Σ v².
func SecularVector(s *Set[float64], poles, z []float64, o Origin, shift float64, v []float64) float64 {
	return s.secularVector(len(poles), first(poles, 0), first(z, len(poles)), o.At, o.Slope, o.Offset, shift, first(v, len(poles)))
}

// SecularProduct returns the product of each root's distance over its pole's. A root is its shift beyond its own origin.
func SecularProduct(s *Set[float64], poles, origins, shifts []float64, o Origin) float64 {
	return s.secularProduct(len(poles), first(poles, 0), first(origins, len(poles)), first(shifts, len(poles)), o.At, o.Slope, o.Offset)
}
