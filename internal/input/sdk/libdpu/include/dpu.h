/* hpcsim's libdpu: the interface of UPMEM's host library, on simulated DPUs. */
#ifndef HPCSIM_DPU_H
#define HPCSIM_DPU_H

#include "dpu_types.h"

#define DPU_CHECK(call, on_error) \
    do { \
        dpu_error_t hpcsim_status_ = (call); \
        if (hpcsim_status_ != DPU_OK) { \
            hpcsim_dpu_complain(__FILE__, __LINE__, __func__, hpcsim_status_); \
            on_error; \
        } \
    } while (0)
#define DPU_ASSERT(call) DPU_CHECK(call, exit(EXIT_FAILURE))

HPCSIM_DPU_API void hpcsim_dpu_complain(const char *file, int line, const char *function, dpu_error_t status);

/* ---- Sets */

#define DPU_ALLOCATE_ALL UINT_MAX

HPCSIM_DPU_API dpu_error_t dpu_alloc(uint32_t dpus, const char *profile, struct dpu_set_t *set);
HPCSIM_DPU_API dpu_error_t dpu_alloc_ranks(uint32_t ranks, const char *profile, struct dpu_set_t *set);
HPCSIM_DPU_API dpu_error_t dpu_free(struct dpu_set_t set);
HPCSIM_DPU_API dpu_error_t dpu_get_nr_ranks(struct dpu_set_t set, uint32_t *ranks);
HPCSIM_DPU_API dpu_error_t dpu_get_nr_dpus(struct dpu_set_t set, uint32_t *dpus);

/* A walk over the ranks or the DPUs of a set. */
struct hpcsim_dpu_walk {
    struct dpu_set_t whole, item;
    bool by_dpu, more;
    uint32_t index, rank, place;
};

HPCSIM_DPU_API struct hpcsim_dpu_walk hpcsim_dpu_first(struct dpu_set_t set, bool by_dpu);
HPCSIM_DPU_API void hpcsim_dpu_next(struct hpcsim_dpu_walk *walk);

/* Both take a set, a variable for each item, and optionally one for its index. That is assigned anew at every step. */
#define DPU_FOREACH(...) HPCSIM_DPU_FOURTH(__VA_ARGS__, HPCSIM_DPU_WALK_COUNTING, HPCSIM_DPU_WALK, ~)(true, __VA_ARGS__)
#define DPU_RANK_FOREACH(...) HPCSIM_DPU_FOURTH(__VA_ARGS__, HPCSIM_DPU_WALK_COUNTING, HPCSIM_DPU_WALK, ~)(false, __VA_ARGS__)

#define HPCSIM_DPU_FOURTH(a, b, c, fourth, ...) fourth
#define HPCSIM_DPU_WALK(by_dpu, set, each) \
    for (struct hpcsim_dpu_walk walk_ = hpcsim_dpu_first(set, by_dpu); (each) = walk_.item, walk_.more; hpcsim_dpu_next(&walk_))
#define HPCSIM_DPU_WALK_COUNTING(by_dpu, set, each, i) \
    for (struct hpcsim_dpu_walk walk_ = hpcsim_dpu_first(set, by_dpu); (i) = walk_.index, (each) = walk_.item, walk_.more; hpcsim_dpu_next(&walk_))

/* ---- Programs */

HPCSIM_DPU_API dpu_error_t dpu_load(struct dpu_set_t set, const char *path, struct dpu_program_t **program);
HPCSIM_DPU_API dpu_error_t dpu_load_from_memory(struct dpu_set_t set, uint8_t *bytes, size_t size, struct dpu_program_t **program);
HPCSIM_DPU_API dpu_error_t dpu_load_from_incbin(struct dpu_set_t set, struct dpu_incbin_t *incbin, struct dpu_program_t **program);
HPCSIM_DPU_API dpu_error_t dpu_get_symbol(struct dpu_program_t *program, const char *name, struct dpu_symbol_t *symbol);

/* Defines a struct dpu_incbin_t with the bytes of a file. The assembler lays it out, since only it knows their number. */
#define DPU_INCBIN(name, file) \
    __asm__(".pushsection .rodata\n" \
            ".L" #name "_bytes: .incbin \"" file "\"\n" \
            ".L" #name "_path: .asciz \"" file "\"\n" \
            ".popsection\n.pushsection .data\n.balign 8\n" \
            ".globl " #name "\n.type " #name ", %object\n.size " #name ", 24\n" \
            #name ": .quad .L" #name "_bytes, .L" #name "_path - .L" #name "_bytes, .L" #name "_path\n" \
            ".popsection\n"); \
    extern struct dpu_incbin_t name __asm__(#name);

/* ---- Running */

typedef enum { DPU_ASYNCHRONOUS, DPU_SYNCHRONOUS } dpu_launch_policy_t;
typedef enum { DPU_CALLBACK_DEFAULT = 0, DPU_CALLBACK_ASYNC = 1, DPU_CALLBACK_NONBLOCKING = 2, DPU_CALLBACK_SINGLE_CALL = 4 } dpu_callback_flags_t;

HPCSIM_DPU_API dpu_error_t dpu_launch(struct dpu_set_t set, dpu_launch_policy_t policy);
HPCSIM_DPU_API dpu_error_t dpu_sync(struct dpu_set_t set);
HPCSIM_DPU_API dpu_error_t dpu_status(struct dpu_set_t set, bool *done, bool *fault);
HPCSIM_DPU_API dpu_error_t dpu_callback(struct dpu_set_t set, dpu_error_t (*function)(struct dpu_set_t, uint32_t, void *), void *argument, dpu_callback_flags_t flags);
HPCSIM_DPU_API dpu_error_t dpu_log_read(struct dpu_set_t dpu, FILE *stream);

/* ---- Transfers */

typedef enum { DPU_XFER_TO_DPU, DPU_XFER_FROM_DPU } dpu_xfer_t;
typedef enum { DPU_XFER_DEFAULT = 0, DPU_XFER_NO_RESET = 1, DPU_XFER_ASYNC = 2 } dpu_xfer_flags_t;

HPCSIM_DPU_API dpu_error_t dpu_copy_to(struct dpu_set_t set, const char *name, uint32_t offset, const void *from, size_t size);
HPCSIM_DPU_API dpu_error_t dpu_copy_from(struct dpu_set_t dpu, const char *name, uint32_t offset, void *to, size_t size);
HPCSIM_DPU_API dpu_error_t dpu_broadcast_to(struct dpu_set_t set, const char *name, uint32_t offset, const void *from, size_t size, dpu_xfer_flags_t flags);
HPCSIM_DPU_API dpu_error_t dpu_prepare_xfer(struct dpu_set_t set, void *buffer);
HPCSIM_DPU_API dpu_error_t dpu_push_xfer(struct dpu_set_t set, dpu_xfer_t direction, const char *name, uint32_t offset, size_t size, dpu_xfer_flags_t flags);

HPCSIM_DPU_API dpu_error_t dpu_copy_to_symbol(struct dpu_set_t set, struct dpu_symbol_t symbol, uint32_t offset, const void *from, size_t size);
HPCSIM_DPU_API dpu_error_t dpu_copy_from_symbol(struct dpu_set_t dpu, struct dpu_symbol_t symbol, uint32_t offset, void *to, size_t size);
HPCSIM_DPU_API dpu_error_t dpu_broadcast_to_symbol(struct dpu_set_t set, struct dpu_symbol_t symbol, uint32_t offset, const void *from, size_t size, dpu_xfer_flags_t flags);
HPCSIM_DPU_API dpu_error_t dpu_push_xfer_symbol(struct dpu_set_t set, dpu_xfer_t direction, struct dpu_symbol_t symbol, uint32_t offset, size_t size, dpu_xfer_flags_t flags);

/* ---- Scatter and gather, for a set that was allocated with the profile "sgXferEnable=true" */

typedef enum { DPU_SG_XFER_DEFAULT = 0, DPU_SG_XFER_ASYNC = 2, DPU_SG_XFER_DISABLE_LENGTH_CHECK = 4 } dpu_sg_xfer_flags_t;

struct sg_block_info {
    uint8_t *addr;
    uint32_t length;
};

/* Describes a block of a DPU's data, or returns false after its last. */
typedef bool (*get_block_func_t)(struct sg_block_info *block, uint32_t dpu_index, uint32_t block_index, void *args);

typedef struct get_block_t {
    get_block_func_t f;
    void *args; /* the transfer keeps a copy */
    size_t args_size;
} get_block_t;

HPCSIM_DPU_API dpu_error_t dpu_push_sg_xfer(struct dpu_set_t set, dpu_xfer_t direction, const char *name, uint32_t offset, size_t size, get_block_t *blocks, dpu_sg_xfer_flags_t flags);
HPCSIM_DPU_API dpu_error_t dpu_push_sg_xfer_symbol(struct dpu_set_t set, dpu_xfer_t direction, struct dpu_symbol_t symbol, uint32_t offset, size_t size, get_block_t *blocks, dpu_sg_xfer_flags_t flags);

#endif
