/* Copies by address. In the WRAM, addresses and sizes count words. */
#ifndef HPCSIM_DPU_MEMORY_H
#define HPCSIM_DPU_MEMORY_H

#include "dpu_types.h"

HPCSIM_DPU_API dpu_error_t dpu_copy_to_mram(struct dpu_t *dpu, mram_addr_t address, const uint8_t *from, mram_size_t size);
HPCSIM_DPU_API dpu_error_t dpu_copy_from_mram(struct dpu_t *dpu, uint8_t *to, mram_addr_t address, mram_size_t size);
HPCSIM_DPU_API dpu_error_t dpu_copy_to_wram_for_rank(struct dpu_rank_t *rank, wram_addr_t word, const dpuword_t *from, wram_size_t words);
HPCSIM_DPU_API dpu_error_t dpu_copy_to_wram_for_dpu(struct dpu_t *dpu, wram_addr_t word, const dpuword_t *from, wram_size_t words);
HPCSIM_DPU_API dpu_error_t dpu_copy_from_wram_for_dpu(struct dpu_t *dpu, dpuword_t *to, wram_addr_t word, wram_size_t words);

#endif
