// Package auto makes gonum run on Ballast's BLAS and LAPACK. Import it for that effect:
//
//	import _ "github.com/ballast/ballast/lapack/auto"
//
// The import only calls [lapack.Install]. It selects no backend and starts nothing.
package auto

import "github.com/ballast/ballast/lapack"

func init() { lapack.Install() }
