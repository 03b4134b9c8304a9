// Package auto makes gonum run on Ballast. Import it for that effect:
//
//	import _ "github.com/ballast/ballast/blas/auto"
//
// The import only calls [blas.Install]. It selects no backend and starts nothing.
package auto

import "github.com/ballast/ballast/blas"

func init() { blas.Install() }
