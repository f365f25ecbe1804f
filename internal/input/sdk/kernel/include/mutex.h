/* Spin locks. */
#ifndef HPCSIM_DPU_MUTEX_H
#define HPCSIM_DPU_MUTEX_H

#include <atomic_bit.h>
#include <stdbool.h>
#include <sysdef.h>

typedef uint8_t *mutex_id_t;

#define MUTEX_INIT(name) \
	ATOMIC_BIT_INIT(__CONCAT(mutex_, name)); \
	const mutex_id_t name = &ATOMIC_BIT_GET(__CONCAT(mutex_, name))
#define MUTEX_GET(name) name

__dpu_inline void mutex_lock(mutex_id_t mutex) { __dpu_lock(mutex); }
__dpu_inline void mutex_unlock(mutex_id_t mutex) { __dpu_unlock(mutex); }
__dpu_inline bool mutex_trylock(mutex_id_t mutex) { return __dpu_try_lock(mutex); }

#endif
