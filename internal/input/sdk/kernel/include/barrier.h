/* Barriers. Programs also fill in the fields themselves; hpcsim reads only initial_count. */
#ifndef HPCSIM_DPU_BARRIER_H
#define HPCSIM_DPU_BARRIER_H

#include <atomic_bit.h>

typedef struct barrier_t {
	uint8_t wait_queue, count, initial_count, lock;
} barrier_t;

#define BARRIER_INIT(name, tasklets) \
	_Static_assert((tasklets) < 128, "a barrier counts in a byte, so it must be for fewer than 128 tasklets"); \
	ATOMIC_BIT_INIT(__CONCAT(barrier_, name)); \
	barrier_t name = {0xFF, (tasklets), (tasklets), 0};

void barrier_wait(barrier_t *barrier);

#endif
