/* Semaphores. One keeps its value from launch to launch. */
#ifndef HPCSIM_DPU_SEM_H
#define HPCSIM_DPU_SEM_H

#include <atomic_bit.h>

typedef struct sem_t {
	uint8_t wait_queue, count, initial_count, lock;
} sem_t;

#define SEMAPHORE_INIT(name, value) \
	_Static_assert((value) > -128 && (value) < 128, "a semaphore counts in a byte, so its value must be below 128"); \
	ATOMIC_BIT_INIT(__CONCAT(semaphore_, name)); \
	sem_t name = {0xFF, (uint8_t)(value), (uint8_t)(value), 0};

void sem_take(sem_t *semaphore);
void sem_give(sem_t *semaphore);

#endif
