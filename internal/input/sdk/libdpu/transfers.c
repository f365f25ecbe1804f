/* Transfers. A request only names the buffers, and the simulator reaches them when the transfer's turn comes. */
#include "library.h"

dpu_error_t add_transfer(struct message *m, struct dpu_set_t set, dpu_xfer_t direction, struct target target, bool one_buffer, bool async) {
    if (direction != DPU_XFER_TO_DPU && direction != DPU_XFER_FROM_DPU)
        return refuse(DPU_ERR_INVALID_MEMORY_TRANSFER, "the direction must be DPU_XFER_TO_DPU or DPU_XFER_FROM_DPU");
    if (target.name)
        TRY(common_program(set, &(struct dpu_program_t *){NULL}));
    TRY(add_set(m, set));
    bool in_mram = target.symbol.address >= MRAM_ADDRESSES;
    add_text(m, target.name ? target.name : "");
    const long words[] = {!target.name, in_mram, target.symbol.address - in_mram * MRAM_ADDRESSES, target.symbol.size, target.offset, target.size, direction, one_buffer, async};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        add(m, words[i]);
    return DPU_OK;
}

static void add_buffer(struct message *m, const void *buffer, size_t size) {
    add(m, 1);
    add(m, (long)buffer);
    add(m, size);
}

static dpu_error_t copy(struct dpu_set_t set, dpu_xfer_t direction, struct target target, const void *buffer, dpu_xfer_flags_t flags) {
    MESSAGE(m);
    if (direction == DPU_XFER_FROM_DPU && set.kind != DPU_SET_DPU)
        return refuse(DPU_ERR_INVALID_DPU_SET, "dpu_copy_from reads one DPU: call it inside DPU_FOREACH, or use dpu_push_xfer");
    TRY(add_transfer(&m, set, direction, target, true, flags & DPU_XFER_ASYNC));
    add_buffer(&m, buffer, target.size);
    return ask(&m, "transfer");
}

static dpu_error_t push(struct dpu_set_t set, dpu_xfer_t direction, struct target target, dpu_xfer_flags_t flags) {
    MESSAGE(m);
    struct dpu_set_t each;
    /* For one DPU it is a serial copy. */
    bool serial = dpu_from_set(set) && set.dpu->prepared[in_callback];
    TRY(add_transfer(&m, set, direction, target, serial, flags & DPU_XFER_ASYNC));
    DPU_FOREACH (set, each) {
        void **buffer = &each.dpu->prepared[in_callback];
        if (*buffer)
            add_buffer(&m, *buffer, target.size);
        else
            add(&m, 0);
        if (!(flags & DPU_XFER_NO_RESET))
            *buffer = NULL;
    }
    return ask(&m, "transfer");
}

dpu_error_t dpu_prepare_xfer(struct dpu_set_t set, void *buffer) {
    struct dpu_set_t each;
    TRY(check_set(set));
    DPU_FOREACH (set, each)
        each.dpu->prepared[in_callback] = buffer;
    return DPU_OK;
}

static struct target named(const char *name, uint32_t offset, size_t size) { return (struct target){name ? name : "", {0, 0}, offset, size}; }

static struct target placed(struct dpu_symbol_t symbol, uint32_t offset, size_t size) { return (struct target){NULL, symbol, offset, size}; }

dpu_error_t dpu_push_xfer(struct dpu_set_t set, dpu_xfer_t direction, const char *name, uint32_t offset, size_t size, dpu_xfer_flags_t flags) {
    return push(set, direction, named(name, offset, size), flags);
}

dpu_error_t dpu_push_xfer_symbol(struct dpu_set_t set, dpu_xfer_t direction, struct dpu_symbol_t symbol, uint32_t offset, size_t size, dpu_xfer_flags_t flags) {
    return push(set, direction, placed(symbol, offset, size), flags);
}

dpu_error_t dpu_broadcast_to(struct dpu_set_t set, const char *name, uint32_t offset, const void *from, size_t size, dpu_xfer_flags_t flags) {
    return copy(set, DPU_XFER_TO_DPU, named(name, offset, size), from, flags);
}

dpu_error_t dpu_broadcast_to_symbol(struct dpu_set_t set, struct dpu_symbol_t symbol, uint32_t offset, const void *from, size_t size, dpu_xfer_flags_t flags) {
    return copy(set, DPU_XFER_TO_DPU, placed(symbol, offset, size), from, flags);
}

dpu_error_t dpu_copy_to(struct dpu_set_t set, const char *name, uint32_t offset, const void *from, size_t size) {
    return dpu_broadcast_to(set, name, offset, from, size, DPU_XFER_DEFAULT);
}

dpu_error_t dpu_copy_to_symbol(struct dpu_set_t set, struct dpu_symbol_t symbol, uint32_t offset, const void *from, size_t size) {
    return dpu_broadcast_to_symbol(set, symbol, offset, from, size, DPU_XFER_DEFAULT);
}

dpu_error_t dpu_copy_from(struct dpu_set_t dpu, const char *name, uint32_t offset, void *to, size_t size) {
    return copy(dpu, DPU_XFER_FROM_DPU, named(name, offset, size), to, DPU_XFER_DEFAULT);
}

dpu_error_t dpu_copy_from_symbol(struct dpu_set_t dpu, struct dpu_symbol_t symbol, uint32_t offset, void *to, size_t size) {
    return copy(dpu, DPU_XFER_FROM_DPU, placed(symbol, offset, size), to, DPU_XFER_DEFAULT);
}

static struct target in_mram(mram_addr_t address, mram_size_t size) { return placed((struct dpu_symbol_t){MRAM_ADDRESSES + address, size}, 0, size); }

static struct target in_wram(wram_addr_t word, wram_size_t words) {
    return placed((struct dpu_symbol_t){word * sizeof(dpuword_t), words * sizeof(dpuword_t)}, 0, words * sizeof(dpuword_t));
}

dpu_error_t dpu_copy_to_mram(struct dpu_t *dpu, mram_addr_t address, const uint8_t *from, mram_size_t size) {
    return copy(dpu_set_from_dpu(dpu), DPU_XFER_TO_DPU, in_mram(address, size), from, DPU_XFER_DEFAULT);
}

dpu_error_t dpu_copy_from_mram(struct dpu_t *dpu, uint8_t *to, mram_addr_t address, mram_size_t size) {
    return copy(dpu_set_from_dpu(dpu), DPU_XFER_FROM_DPU, in_mram(address, size), to, DPU_XFER_DEFAULT);
}

dpu_error_t dpu_copy_to_wram_for_rank(struct dpu_rank_t *rank, wram_addr_t word, const dpuword_t *from, wram_size_t words) {
    return copy(dpu_set_from_rank(&rank), DPU_XFER_TO_DPU, in_wram(word, words), from, DPU_XFER_DEFAULT);
}

dpu_error_t dpu_copy_to_wram_for_dpu(struct dpu_t *dpu, wram_addr_t word, const dpuword_t *from, wram_size_t words) {
    return copy(dpu_set_from_dpu(dpu), DPU_XFER_TO_DPU, in_wram(word, words), from, DPU_XFER_DEFAULT);
}

dpu_error_t dpu_copy_from_wram_for_dpu(struct dpu_t *dpu, dpuword_t *to, wram_addr_t word, wram_size_t words) {
    return copy(dpu_set_from_dpu(dpu), DPU_XFER_FROM_DPU, in_wram(word, words), to, DPU_XFER_DEFAULT);
}
