/* A few mutexes that many numbers share. */
#ifndef HPCSIM_DPU_MUTEX_POOL_H
#define HPCSIM_DPU_MUTEX_POOL_H

#include <assert.h>
#include <mutex.h>

struct mutex_pool {
	uint8_t *hw_mutexes;
	uint8_t hw_mutexes_mask;
};

#define __dpu_mutexes(name, count) \
	_Static_assert((count) > 0 && !((count) & ((count) - 1)), "the number of mutexes must be a power of two"); \
	ATOMIC_BIT_INIT(name)[count]

#define MUTEX_POOL_INIT(name, count) \
	__dpu_mutexes(name, count); \
	struct mutex_pool name = {ATOMIC_BIT_GET(name), (count) - 1};

__dpu_inline void mutex_pool_lock(struct mutex_pool *pool, uint16_t id) { mutex_lock(pool->hw_mutexes + (id & pool->hw_mutexes_mask)); }
__dpu_inline void mutex_pool_unlock(struct mutex_pool *pool, uint16_t id) { mutex_unlock(pool->hw_mutexes + (id & pool->hw_mutexes_mask)); }

#endif
