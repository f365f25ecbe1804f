/* Where a variable lies. */
#ifndef HPCSIM_DPU_ATTRIBUTES_H
#define HPCSIM_DPU_ATTRIBUTES_H

/* hpcsim tells the two memories apart by the address, so a pointer needs no mark. */
#define __mram_ptr

#define __aligned(bytes) __attribute__((aligned(bytes)))
#define __section(name) __attribute__((section(name)))
#define __noinline __attribute__((noinline))
#define __used __attribute__((used))
#define __weak __attribute__((weak))
#define __NO_RETURN __attribute__((noreturn))
#define DEPRECATED __attribute__((deprecated))

#define __dma_aligned __aligned(8)
#define __keep __used
#define __lower_data(name) __used
#define __host __used __dma_aligned
#define __atomic_bit __section(".atomic")
#define __mram __host __section(".mram")
/* The linker puts this section last, and leaves it out of the file. */
#define __mram_noinit __host __section(".bss.mram")
#define __mram_keep __mram
#define __mram_noinit_keep __mram_noinit

/* Without lines of its own, such a function counts at the line that calls it. */
#define __dpu_inline static __inline__ __attribute__((always_inline, nodebug, unused))

#endif
