//go:build netlib && cgo

package bench

import "gonum.org/v1/netlib/blas/netlib"

func init() { peers = append(peers, peer{"netlib", netlib.Implementation{}, setNativeThreads}) }
