package spectral

import (
	"math"

	"github.com/ballast/ballast/internal/factor"
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/scratch"
)

// swap exchanges two neighbouring diagonal blocks of a Schur form. It refuses, and returns false, if that would not be accurate,
// which takes a 2×2 block and nearly equal eigenvalues.
//
// If A·X − X·B = C, the columns of [−X; I] span the invariant subspace of [A C; 0 B] that belongs to B. The reflectors of their QR
// factorisation bring that subspace first (Bai and Demmel, 1993).
func (s *schur[T]) swap(upper, lower block) bool {
	const side = 5 // of a padded copy of both blocks
	both, m, space := block{upper.first, lower.last}, s.h.From(upper.first, upper.first), scratch.Get[T](2*kernel.ReflectorLength+side*side)
	defer scratch.Put(space)
	p, q := upper.order(), lower.order()
	reflectors := space[:q*kernel.ReflectorLength]
	if p+q == 2 {
		a, b := m.At(0, 0), m.At(1, 1)
		newReflector(reflectors, m.At(0, 1), b-a, 0)
		s.transform(both, reflectors)
		m.Set(0, 0, b)
		m.Set(1, 0, 0)
		m.Set(1, 1, a)
		return true
	}

	trial, largest := factor.BlockOf(space[2*kernel.ReflectorLength:], side), 0.0
	x := solveSylvester(p, q, m)
	clear(trial.Data)
	for i := range p * q {
		trial.Set(i/q, i%q, scalar.Make[T](-x[i], 0))
	}
	for j := range q {
		trial.Set(p+j, j, 1)
	}
	for j := range q {
		r := reflectors[j*kernel.ReflectorLength:][:kernel.ReflectorLength]
		newReflector(r, trial.At(j, j), trial.At(j+1, j), trial.At(j+2, j))
		s.k.ReflectRows(r, q, trial.From(j, 0).Data, side)
	}

	clear(trial.Data)
	for i := range p + q {
		for j, element := range m.Row(i, p+q) {
			if trial.Set(i, j, element); scalar.Abs1(element) > largest {
				largest = scalar.Abs1(element)
			}
		}
	}
	s.k.ReflectRows(reflectors, p+q, trial.Data, side)
	s.k.ReflectColumns(reflectors, p+q, trial.Data, side)
	for i := range p * q {
		if !(scalar.Abs1(trial.At(q+i/q, i%q)) <= max(float64(10*scalar.Epsilon[T]()*largest), negligible[T]())) {
			return false
		}
	}
	s.transform(both, reflectors)
	for i := range p {
		clear(m.Row(q+i, q))
	}
	return true
}

// solveSylvester returns the p×q X, by rows, for a real m = [A C; 0 B]. It solves for all its elements as one system, with
// partial pivoting. A pivot that would be nearly zero is raised.
func solveSylvester[T scalar.Number](p, q int, m factor.Block[T]) (x [4]float64) {
	var system [4][4]float64
	n, largest := p*q, 0.0
	at := func(i, j int) float64 { return real(scalar.Wide(m.At(i, j))) }
	for i := range p {
		for j := range q {
			row := &system[i*q+j]
			for l := range p {
				row[l*q+j] += at(i, l)
			}
			for l := range q {
				row[i*q+l] -= at(p+l, p+j)
			}
			x[i*q+j] = at(i, p+j)
			largest += math.Abs(row[0]) + math.Abs(row[1]) + math.Abs(row[2]) + math.Abs(row[3]) + math.Abs(x[i*q+j])
		}
	}
	least := max(float64(largest*0x1p-60), scalar.LeastNormal[float64]())
	for j := range n {
		for i := j + 1; i < n; i++ {
			if math.Abs(system[i][j]) > math.Abs(system[j][j]) {
				system[i], system[j], x[i], x[j] = system[j], system[i], x[j], x[i]
			}
		}
		if math.Abs(system[j][j]) < least {
			system[j][j] = least
		}
		for i := j + 1; i < n; i++ {
			multiple := system[i][j] / system[j][j]
			for l := j + 1; l < n; l++ {
				system[i][l] -= float64(multiple * system[j][l])
			}
			x[i] -= float64(multiple * x[j])
		}
	}
	for j := n - 1; j >= 0; j-- {
		for l := j + 1; l < n; l++ {
			x[j] -= float64(system[j][l] * x[l])
		}
		x[j] /= system[j][j]
	}
	return x
}
