/* The types that libdpu's headers share. */
#ifndef HPCSIM_DPU_TYPES_H
#define HPCSIM_DPU_TYPES_H

/* Programs rely on getting all these from UPMEM's headers. */
#include <assert.h>
#include <limits.h>
#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "dpu_error.h"

#ifdef __cplusplus
#define HPCSIM_DPU_API extern "C"
#else
#define HPCSIM_DPU_API extern
#endif

#define DPU_MRAM_HEAP_POINTER_NAME "__sys_used_mram_end"
#define DPU_MAX_NR_CIS 8
#define DPU_MAX_NR_DPUS_PER_CI 8
#define MAX_NR_DPUS_PER_RANK 64
#define DPU_BOOT_THREAD 0

typedef uint8_t dpu_slice_id_t, dpu_member_id_t, dpu_thread_t;
typedef uint16_t dpu_rank_id_t, iram_addr_t, iram_size_t;
typedef uint32_t dpu_id_t, dpuword_t, wram_addr_t, wram_size_t, mram_addr_t, mram_size_t, dpu_mem_max_addr_t, dpu_mem_max_size_t;
typedef uint64_t dpuinstruction_t;

struct dpu_t;
struct dpu_rank_t;
struct dpu_program_t;

typedef enum { DPU_SET_RANKS, DPU_SET_DPU } dpu_set_kind_t;

/* Some ranks, or one DPU. */
struct dpu_set_t {
    dpu_set_kind_t kind;
    __extension__ union {
        struct {
            uint32_t nr_ranks;
            struct dpu_rank_t **ranks;
        } list;
        struct dpu_t *dpu;
    };
};

/* An address from 0x08000000 on is in the MRAM. */
struct dpu_symbol_t {
    dpu_mem_max_addr_t address;
    dpu_mem_max_size_t size;
};

struct dpu_incbin_t {
    uint8_t *buffer;
    size_t size;
    const char *path;
};

#endif
