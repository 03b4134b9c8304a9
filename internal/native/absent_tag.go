//go:build !netlib

package native

const reason = "it is compiled in only by -tags netlib"
