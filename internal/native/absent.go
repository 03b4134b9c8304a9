//go:build !netlib || !cgo

package native

// Built reports whether a library is linked.
const Built = false

// Linked returns the library, or nil and the reason why there is none.
func Linked() (l *Library, missing string) { return nil, reason }
