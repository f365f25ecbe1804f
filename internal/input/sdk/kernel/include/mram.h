/* DMA between MRAM and WRAM. A size is 8 to 2,048 bytes; it and both addresses are multiples of 8. */
#ifndef HPCSIM_DPU_MRAM_H
#define HPCSIM_DPU_MRAM_H

#include <attributes.h>
#include <stdint.h>

extern __dma_aligned uint8_t __sys_used_mram_end[];
#define DPU_MRAM_HEAP_POINTER ((void *)__sys_used_mram_end)

void __builtin_dpu_ldma(void *wram, const void *mram, unsigned bytes);
void __builtin_dpu_sdma(const void *wram, void *mram, unsigned bytes);

#define __dpu_dma_size(bytes) \
	__attribute__((diagnose_if(bytes < 8 || bytes > 2048 || bytes % 8, "the size of a DMA must be a multiple of 8, from 8 to 2048", "error")))

__dpu_inline void mram_read(const void *mram, void *wram, unsigned bytes) __dpu_dma_size(bytes) { __builtin_dpu_ldma(wram, mram, bytes); }
__dpu_inline void mram_write(const void *wram, void *mram, unsigned bytes) __dpu_dma_size(bytes) { __builtin_dpu_sdma(wram, mram, bytes); }

#endif
