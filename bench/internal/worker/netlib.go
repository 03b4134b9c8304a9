//go:build netlib && cgo && linux

package main

/*
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>

static const char *provider(void) {
	Dl_info info;
	return dladdr(dlsym(RTLD_DEFAULT, "cblas_dgemm"), &info) ? info.dli_fname : "";
}

// find takes over the symbol's memory.
static uintptr_t find(char *symbol) {
	void *function = dlsym(RTLD_DEFAULT, symbol);
	free(symbol);
	return (uintptr_t)function;
}

// Each call is a function's address and twelve words. A function ignores the words that it does not need.
typedef uintptr_t word;
static void run(word *w, int calls) {
	for (; calls > 0; calls--, w += 13) {
		((void (*)(word, word, word, word, word, word, word, word, word, word, word, word))w[0])(
			w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11], w[12]);
	}
}
*/
import "C"

import (
	"log"

	"gonum.org/v1/netlib/blas/netlib"

	"github.com/ballast/ballast/bench/internal/cases"
)

// The identity is the file that serves the calls, which shows whether LD_PRELOAD took effect.
func init() {
	peers["netlib"] = func() (cases.Peer, string) {
		return cases.Peer{Library: netlib.Implementation{}, Fortran: bind}, C.GoString(C.provider())
	}
}

// bind looks in the preloaded library first.
func bind(calls []cases.Call) func() {
	words := make([][13]C.word, len(calls))
	for i, call := range calls {
		if words[i][0] = C.find(C.CString(call.Symbol)); words[i][0] == 0 {
			log.Panic("no library has ", call.Symbol)
		}
		for j, argument := range call.Arguments {
			words[i][1+j] = C.word(argument)
		}
	}
	return func() { C.run(&words[0][0], C.int(len(words))) }
}
