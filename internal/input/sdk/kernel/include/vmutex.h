/* Many locks that are bits of WRAM, under a few real mutexes. */
#ifndef HPCSIM_DPU_VMUTEX_H
#define HPCSIM_DPU_VMUTEX_H

#include <mutex_pool.h>

struct vmutex {
	uint8_t *vm;
	uint8_t *hw_mutexes;
	uint8_t hw_mutexes_mask;
};

#define VMUTEX_INIT(name, locks, mutexes) \
	_Static_assert((locks) % 8 == 0, "the number of virtual mutexes must be a multiple of 8"); \
	__dpu_mutexes(name, mutexes); \
	uint8_t __CONCAT(__dpu_held_, name)[(locks) / 8]; \
	struct vmutex name = {__CONCAT(__dpu_held_, name), ATOMIC_BIT_GET(name), (mutexes) - 1};

__dpu_inline void vmutex_lock(struct vmutex *locks, uint16_t id) {
	uint8_t *held = locks->vm + id / 8, bit = 1 << id % 8, before;
	mutex_id_t guard = locks->hw_mutexes + (id / 8 & locks->hw_mutexes_mask);
	do {
		mutex_lock(guard);
		before = *held;
		*held = before | bit;
		mutex_unlock(guard);
	} while (before & bit);
}

__dpu_inline void vmutex_unlock(struct vmutex *locks, uint16_t id) {
	uint8_t *held = locks->vm + id / 8;
	mutex_id_t guard = locks->hw_mutexes + (id / 8 & locks->hw_mutexes_mask);
	mutex_lock(guard);
	*held &= ~(1 << id % 8);
	mutex_unlock(guard);
}

#endif
