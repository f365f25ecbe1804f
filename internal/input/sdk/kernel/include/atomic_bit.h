/* The DPU's lock bits, of which a program may have 56. */
#ifndef HPCSIM_DPU_ATOMIC_BIT_H
#define HPCSIM_DPU_ATOMIC_BIT_H

#include <attributes.h>
#include <macro_utils.h>
#include <stdint.h>

void __dpu_lock(uint8_t *bit);
void __dpu_unlock(uint8_t *bit);
int __dpu_try_lock(uint8_t *bit);

#define ATOMIC_BIT_GET(name) __CONCAT(__atomic_bit_, name)
#define ATOMIC_BIT_INIT(name) __used __atomic_bit uint8_t ATOMIC_BIT_GET(name)
#define ATOMIC_BIT_EXTERN(name) extern uint8_t ATOMIC_BIT_GET(name)
#define ATOMIC_BIT_ACQUIRE(name) __dpu_lock(&ATOMIC_BIT_GET(name))
#define ATOMIC_BIT_RELEASE(name) __dpu_unlock(&ATOMIC_BIT_GET(name))

#endif
