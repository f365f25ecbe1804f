/* What the runtime offers to a library that drives a node's devices, such as libdpu. Any thread may call it. */
#ifndef HPCSIM_DEVICES_H
#define HPCSIM_DEVICES_H

#include <stdbool.h>

#pragma GCC visibility push(default)

/* Puts all the clocks of the process on virtual time. Returns false if hpcsim did not start it. */
bool hpcsim_attach(void);

/* Asks the simulator for something by its name, and waits in virtual time. The caller frees the answer. */
long *hpcsim_request(const char *name, const long *words, long count);

/* Makes the calling thread one that the simulator has numbered. */
void hpcsim_become_thread(long number);

_Noreturn void hpcsim_end_run(const char *reason);

#pragma GCC visibility pop

#endif
