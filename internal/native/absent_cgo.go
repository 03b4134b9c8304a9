//go:build netlib && !cgo

package native

const reason = "-tags netlib needs cgo, which was off in this build (CGO_ENABLED=0, or no C compiler)"
