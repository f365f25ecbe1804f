/* Linked first. The linker lays sections out in the order in which it meets them, after the ordinary variables. */
#include <attributes.h>
#include <stdint.h>

__used __atomic_bit uint8_t __sys_lock_bits[0];
/* The alignment moves this section, and all that follow, to where a DPU's MRAM begins. */
__used __section(".mram") __aligned(0x08000000) uint8_t __sys_mram_start[0];

/* hpcsim fills this in as it loads the program. */
__host const volatile uint32_t CLOCKS_PER_SEC;

_Static_assert(NR_TASKLETS >= 1 && NR_TASKLETS <= 24, "NR_TASKLETS must be from 1 to 24");

/* Each is the tasklet's STACK_SIZE_TASKLET_n, or else STACK_SIZE_DEFAULT, or else 0 for the machine's stack_size. */
__used const uint32_t __sys_stack_sizes[24] = {STACK_SIZES};
__used const uint32_t __sys_tasklets = NR_TASKLETS;
