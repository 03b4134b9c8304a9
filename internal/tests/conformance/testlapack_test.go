package conformance

import (
	"testing"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack/gonum"
	"gonum.org/v1/gonum/lapack/testlapack"
)

func TestGonumLAPACK(t *testing.T) {
	if installed := blas64.Implementation(); installed != impl {
		t.Fatalf("gonum's LAPACK would call %T", installed)
	}
	const (
		quick = iota
		moderate
		slow
	)
	var lapack gonum.Implementation
	for _, test := range []struct {
		name string
		cost int
		run  func(*testing.T)
	}{
		// LU.
		{"Dgetf2", quick, func(t *testing.T) { testlapack.Dgetf2Test(t, lapack) }},
		{"Dgetrf", moderate, func(t *testing.T) { testlapack.DgetrfTest(t, lapack) }},
		{"Dgetrs", moderate, func(t *testing.T) { testlapack.DgetrsTest(t, lapack) }},
		{"Dgetri", moderate, func(t *testing.T) { testlapack.DgetriTest(t, lapack) }},
		{"Dgesv", quick, func(t *testing.T) { testlapack.DgesvTest(t, lapack) }},
		{"Dgecon", quick, func(t *testing.T) { testlapack.DgeconTest(t, lapack) }},
		// Cholesky.
		{"Dpotf2", quick, func(t *testing.T) { testlapack.Dpotf2Test(t, lapack) }},
		{"Dpotrf", moderate, func(t *testing.T) { testlapack.DpotrfTest(t, lapack) }},
		{"Dpotrs", quick, func(t *testing.T) { testlapack.DpotrsTest(t, lapack) }},
		{"Dpotri", moderate, func(t *testing.T) { testlapack.DpotriTest(t, lapack) }},
		{"Dpbtrf", moderate, func(t *testing.T) { testlapack.DpbtrfTest(t, lapack) }},
		{"Dpbtrs", moderate, func(t *testing.T) { testlapack.DpbtrsTest(t, lapack) }},
		{"Dpstrf", moderate, func(t *testing.T) { testlapack.DpstrfTest(t, lapack) }},
		// QR.
		{"Dgeqr2", quick, func(t *testing.T) { testlapack.Dgeqr2Test(t, lapack) }},
		{"Dlarfb", quick, func(t *testing.T) { testlapack.DlarfbTest(t, lapack) }},
		{"Dgeqrf", moderate, func(t *testing.T) { testlapack.DgeqrfTest(t, lapack) }},
		{"Dorgqr", moderate, func(t *testing.T) { testlapack.DorgqrTest(t, lapack) }},
		{"Dgeqp3", slow, func(t *testing.T) { testlapack.Dgeqp3Test(t, lapack) }},
		{"Dormqr", slow, func(t *testing.T) { testlapack.DormqrTest(t, lapack) }},
		{"Dgels", slow, func(t *testing.T) { testlapack.DgelsTest(t, lapack) }},
		// Symmetric eigenvalues.
		{"Dsytd2", quick, func(t *testing.T) { testlapack.Dsytd2Test(t, lapack) }},
		{"Dsteqr", quick, func(t *testing.T) { testlapack.DsteqrTest(t, lapack) }},
		{"Dorgtr", moderate, func(t *testing.T) { testlapack.DorgtrTest(t, lapack) }},
		{"Dsyev", moderate, func(t *testing.T) { testlapack.DsyevTest(t, lapack) }},
		{"Dsytrd", slow, func(t *testing.T) { testlapack.DsytrdTest(t, lapack) }},
		// SVD.
		{"Dorgbr", quick, func(t *testing.T) { testlapack.DorgbrTest(t, lapack) }},
		{"Dgebd2", quick, func(t *testing.T) { testlapack.Dgebd2Test(t, lapack) }},
		{"Dgebrd", moderate, func(t *testing.T) { testlapack.DgebrdTest(t, lapack) }},
		{"Dbdsqr", slow, func(t *testing.T) { testlapack.DbdsqrTest(t, lapack) }},
		{"Dgesvd", slow, func(t *testing.T) { testlapack.DgesvdTest(t, lapack, 1e-13) }},
	} {
		t.Run(test.name, func(t *testing.T) {
			if test.cost > byEffort(quick, moderate, slow) {
				t.Skip("too slow for this run; BALLAST_TEST_WIDE=1 without -short includes it")
			}
			t.Parallel()
			test.run(t)
		})
	}
}
