/* Whatever a rank starts must end with the run, even if hpcsim is killed. Each process that loads the runtime or is
 * forked therefore opens a pipe that only hpcsim holds for writing, and has the kernel kill it when that end closes. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "runtime.h"

static char pipe_path[64];

/* The file stays open across exec, with a number that a script will not reuse. */
static void hold_lifeline(void) {
    enum { OUT_OF_THE_WAY = 200 };
    int saved = errno, opened = open(pipe_path, O_RDONLY | O_NONBLOCK), held = fcntl(opened, F_DUPFD, OUT_OF_THE_WAY);
    if (held >= 0 && fcntl(held, F_SETOWN, getpid()) == 0 && fcntl(held, F_SETSIG, SIGKILL) == 0)
        fcntl(held, F_SETFL, O_NONBLOCK | O_ASYNC);
    close(opened);
    errno = saved;
}

__attribute__((constructor)) static void find_lifeline(void) {
    const char *path = getenv("HPCSIM_LIFELINE");
    if (path) {
        snprintf(pipe_path, sizeof pipe_path, "%s", path);
        hold_lifeline();
        pthread_atfork(NULL, NULL, hold_lifeline);
    }
}
