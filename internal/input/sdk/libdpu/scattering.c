/* Transfers whose data lies in many blocks of the host's memory. Each rank lists its blocks in a callback, when its turn comes. */
#include <stdatomic.h>

#include "library.h"

struct scattering {
    dpu_xfer_t direction;
    struct target target;
    get_block_func_t describe;
    bool checks_length;
    atomic_uint ranks_left;
    max_align_t args[];
};

/* Blocks past the transfer's size are left out, and the simulator pads a short list with zeros. */
static dpu_error_t add_blocks(struct message *m, struct scattering *s, struct dpu_t *dpu) {
    uint32_t index = dpu->rank->first_index + dpu->index;
    long count_at = m->count;
    size_t total = 0;
    struct sg_block_info block;
    add(m, 0);
    for (uint32_t i = 0; s->describe(&block, index, i, s->args); i++, total += block.length) {
        if (i == dpu->rank->most_blocks)
            return refuse(DPU_ERR_SG_TOO_MANY_BLOCKS, "DPU %u has more than %u blocks: raise sgXferMaxBlocksPerDpu in the profile of dpu_alloc", index, i);
        if (block.length > 0 && total < s->target.size) {
            m->words[count_at]++;
            add(m, (long)block.addr);
            add(m, block.length);
        }
    }
    if (s->checks_length && total != s->target.size)
        return refuse(DPU_ERR_SG_LENGTH_MISMATCH, "the blocks of DPU %u have %zu bytes, and the transfer %zu", index, total, s->target.size);
    return DPU_OK;
}

static dpu_error_t scatter(struct dpu_set_t rank, struct scattering *s) {
    MESSAGE(m);
    struct dpu_set_t each;
    TRY(add_transfer(&m, rank, s->direction, s->target, false, false));
    DPU_FOREACH (rank, each)
        TRY(add_blocks(&m, s, each.dpu));
    return ask(&m, "scatter");
}

static dpu_error_t scatter_on_rank(struct dpu_set_t rank, uint32_t index, void *argument) {
    struct scattering *s = argument;
    dpu_error_t status = scatter(rank, s);
    (void)index;
    if (--s->ranks_left == 0)
        free(s);
    return status;
}

dpu_error_t dpu_push_sg_xfer_symbol(struct dpu_set_t set, dpu_xfer_t direction, struct dpu_symbol_t symbol, uint32_t offset, size_t size, get_block_t *blocks, dpu_sg_xfer_flags_t flags) {
    TRY(check_set(set));
    if (set.kind == DPU_SET_DPU)
        return refuse(DPU_ERR_INTERNAL, "a scattered transfer goes to whole ranks, and not to one DPU");
    if (symbol.address < MRAM_ADDRESSES)
        return refuse(DPU_ERR_SG_NOT_MRAM_SYMBOL, "a scattered transfer cannot reach the WRAM");
    if (set.list.ranks[0]->most_blocks == 0)
        return refuse(DPU_ERR_SG_NOT_ACTIVATED, "give dpu_alloc the profile \"sgXferEnable=true\"");
    struct scattering *s = zeroed(sizeof *s + blocks->args_size);
    s->direction = direction, s->target = (struct target){NULL, symbol, offset, size}, s->describe = blocks->f;
    s->checks_length = !(flags & DPU_SG_XFER_DISABLE_LENGTH_CHECK), s->ranks_left = set.list.nr_ranks;
    if (blocks->args_size > 0)
        memcpy(s->args, blocks->args, blocks->args_size);
    return dpu_callback(set, scatter_on_rank, s, flags & DPU_SG_XFER_ASYNC ? DPU_CALLBACK_ASYNC : DPU_CALLBACK_DEFAULT);
}

dpu_error_t dpu_push_sg_xfer(struct dpu_set_t set, dpu_xfer_t direction, const char *name, uint32_t offset, size_t size, get_block_t *blocks, dpu_sg_xfer_flags_t flags) {
    struct dpu_program_t *program;
    struct dpu_symbol_t symbol;
    TRY(common_program(set, &program));
    TRY(dpu_get_symbol(program, name, &symbol));
    return dpu_push_sg_xfer_symbol(set, direction, symbol, offset, size, blocks, flags);
}
