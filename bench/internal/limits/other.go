//go:build !(amd64 || arm64) || purego || noasm

package limits

var assembly map[string]loops
