//go:build !(amd64 || arm64) || purego || noasm

package kernel

import "runtime"

func assembly(string) (f *Family, missing string) {
	if runtime.GOARCH == "amd64" || runtime.GOARCH == "arm64" {
		return nil, "the purego or noasm build tag leaves out assembly"
	}
	return nil, "there is no assembly for " + runtime.GOARCH
}
