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

// Each call is a function's address and 28 words. A function ignores the words that it does not need.
typedef uintptr_t word;
#define FOUR(i) w[i], w[i + 1], w[i + 2], w[i + 3]
#define WORDS word, word, word, word
static void run(word *w, int calls) {
	for (; calls > 0; calls--, w += 29) {
		((void (*)(WORDS, WORDS, WORDS, WORDS, WORDS, WORDS, WORDS))w[0])(FOUR(1), FOUR(5), FOUR(9), FOUR(13), FOUR(17), FOUR(21), FOUR(25));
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
	words := make([][29]C.word, len(calls))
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
