// A stand-in for any transport that takes signals: when it is loaded, in MPI_Init and in MPI_Finalize.
// The tests preload it, so that its functions run in place of MPI's, and call those in turn.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static void die(int number) { _exit(100 + number); }

// The transport's timer shows that it still runs, on a signal stack, by sending SIGUSR2.
static void tick(int number) {
	stack_t stack;
	sigaltstack(NULL, &stack);
	if (!(stack.ss_flags & SS_ONSTACK)) {
		die(number);
	}
	kill(getpid(), SIGUSR2);
}

static void take_signals(void) {
	int numbers[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGHUP, SIGINT, SIGTERM, SIGUSR1};
	for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
		signal(numbers[i], die);
	}
}

__attribute__((constructor)) static void load(void) { take_signals(); }

int MPI_Init_thread(int *count, char ***arguments, int wanted, int *level) {
	int (*init)(int *, char ***, int, int *) = dlsym(RTLD_NEXT, "MPI_Init_thread");
	int code = init(count, arguments, wanted, level);
	take_signals();
	signal(SIGALRM, tick);
	return code;
}

int MPI_Finalize(void) {
	int (*finalize)(void) = dlsym(RTLD_NEXT, "MPI_Finalize");
	int code = finalize();
	take_signals();
	return code;
}
