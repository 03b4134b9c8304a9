// Gonum times ordinary mat code on gonum alone, and then again after one call to lapack.Install.
//
// Usage:
//
//	gonum [-n SIZE]
//
// Each time is the best of three. The last column is how far the two answers are apart, relative to their size.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"os"
	"slices"
	"text/tabwriter"
	"time"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/ballast/ballast/lapack"
)

func main() {
	const largest = 10_000
	log.SetFlags(0)
	n := flag.Int("n", 500, "the order of the matrices")
	if flag.Parse(); flag.NArg() > 0 || *n < 2 || *n > largest {
		log.Fatalf("gonum takes only -n, from 2 to %d", largest)
	}
	if err := compare(*n, os.Stdout); err != nil {
		log.Fatal(err)
	}
}

// task is a user's code, which knows nothing of Ballast.
type task struct {
	name string
	run  func(result *mat.Dense) error
}

func tasks(n int) []task {
	random := rand.New(rand.NewPCG(1, 2))
	tall := mat.NewDense(2*n, n, nil)
	tall.Apply(func(int, int, float64) float64 { return random.NormFloat64() }, tall)
	var gram mat.SymDense
	gram.SymOuterK(1, tall.T())
	a, b := mat.DenseCopyOf(&gram), tall.Slice(0, n, 0, n)
	return []task{
		{"product", func(result *mat.Dense) error { result.Mul(a, b); return nil }},
		{"solve by LU", func(result *mat.Dense) error { return result.Solve(a, b) }},
		{"solve by Cholesky", func(result *mat.Dense) error {
			var factor mat.Cholesky
			if !factor.Factorize(&gram) {
				return errors.New("the matrix is not positive definite")
			}
			return factor.SolveTo(result, b)
		}},
		{"least squares", func(result *mat.Dense) error { return result.Solve(tall, tall.ColView(0)) }},
		{"covariance", func(result *mat.Dense) error {
			var covariance mat.SymDense
			stat.CovarianceMatrix(&covariance, tall, nil)
			result.CloneFrom(&covariance)
			return nil
		}},
		{"symmetric eigenvectors", func(result *mat.Dense) error {
			var eigen mat.EigenSym
			return keepValues(result, eigen.Factorize(&gram, true), eigen.Values)
		}},
		{"general eigenvalues", func(result *mat.Dense) error {
			var eigen mat.Eigen
			return keepValues(result, eigen.Factorize(b, mat.EigenNone), func(sizes []float64) []float64 {
				for _, value := range eigen.Values(nil) {
					sizes = append(sizes, cmplx.Abs(value))
				}
				slices.Sort(sizes) // their order is arbitrary
				return sizes
			})
		}},
		{"singular values", func(result *mat.Dense) error {
			var svd mat.SVD
			return keepValues(result, svd.Factorize(b, mat.SVDNone), svd.Values)
		}},
		{"SVD", func(result *mat.Dense) error {
			var svd mat.SVD
			return keepValues(result, svd.Factorize(b, mat.SVDThin), svd.Values)
		}},
		{"principal components", func(result *mat.Dense) error {
			var components stat.PC
			return keepValues(result, components.PrincipalComponents(tall, nil), components.VarsTo)
		}},
	}
}

// keepValues makes a decomposition's values the result. Its vectors would not compare, since their signs are arbitrary.
func keepValues(result *mat.Dense, converged bool, values func([]float64) []float64) error {
	if !converged {
		return errors.New("the iteration did not converge")
	}
	all := values(nil)
	result.CloneFrom(mat.NewVecDense(len(all), all))
	return nil
}

type outcome struct {
	result mat.Dense
	time   time.Duration
}

func measure(all []task) ([]outcome, error) {
	outcomes := make([]outcome, len(all))
	for i, t := range all {
		o := &outcomes[i]
		o.time = math.MaxInt64
		for range 3 {
			start := time.Now()
			if err := t.run(&o.result); err != nil {
				return nil, fmt.Errorf("%s: %w", t.name, err)
			}
			o.time = min(o.time, time.Since(start))
		}
	}
	return outcomes, nil
}

func compare(n int, out io.Writer) error {
	all := tasks(n)
	before, err := measure(all)
	if err != nil {
		return err
	}
	lapack.Install()
	after, err := measure(all)
	if err != nil {
		return err
	}

	text := "\tgonum\tBallast\tspeed-up\tdifference\t\n"
	for i, t := range all {
		var difference mat.Dense
		difference.Sub(&before[i].result, &after[i].result)
		a, b := before[i].time.Seconds(), after[i].time.Seconds()
		text += fmt.Sprintf("%s\t%.2f ms\t%.2f ms\t%.1f\t%.0e\t\n", t.name, 1e3*a, 1e3*b, a/b, difference.Norm(2)/before[i].result.Norm(2))
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', tabwriter.AlignRight)
	_, err = io.WriteString(table, text)
	return errors.Join(err, table.Flush())
}
