/* Loading programs, running them, and reading their logs. */
#include <unistd.h>

#include "library.h"

static dpu_error_t load(struct message *m, const char *request, struct dpu_set_t set, struct dpu_program_t **program) {
    struct dpu_set_t each;
    TRY(ask(m, request));
    struct dpu_program_t *loaded = zeroed(sizeof *loaded);
    loaded->number = next_word(m);
    DPU_FOREACH (set, each)
        each.dpu->program = loaded;
    if (program)
        *program = loaded;
    return DPU_OK;
}

dpu_error_t dpu_load(struct dpu_set_t set, const char *path, struct dpu_program_t **program) {
    MESSAGE(m);
    char folder[PATH_MAX];
    TRY(add_set(&m, set));
    add_text(&m, path ? path : "");
    add_text(&m, getcwd(folder, sizeof folder) ? folder : "");
    return load(&m, "load_file", set, program);
}

dpu_error_t dpu_load_from_incbin(struct dpu_set_t set, struct dpu_incbin_t *incbin, struct dpu_program_t **program) {
    MESSAGE(m);
    TRY(add_set(&m, set));
    add_text(&m, incbin->path ? incbin->path : "the program in the host's memory");
    add(&m, (long)incbin->buffer);
    add(&m, incbin->size);
    return load(&m, "load_memory", set, program);
}

dpu_error_t dpu_load_from_memory(struct dpu_set_t set, uint8_t *bytes, size_t size, struct dpu_program_t **program) {
    return dpu_load_from_incbin(set, &(struct dpu_incbin_t){bytes, size, NULL}, program);
}

struct dpu_program_t *dpu_get_program(struct dpu_t *dpu) { return dpu->program; }

dpu_error_t common_program(struct dpu_set_t set, struct dpu_program_t **program) {
    struct dpu_set_t each;
    uint32_t i;
    TRY(check_set(set));
    DPU_FOREACH (set, each, i) {
        uint32_t index = each.dpu->rank->first_index + each.dpu->index;
        if (!each.dpu->program)
            return refuse(DPU_ERR_NO_PROGRAM_LOADED, "DPU %u has no program: call dpu_load first", index);
        if (i > 0 && each.dpu->program != *program)
            return refuse(DPU_ERR_DIFFERENT_DPU_PROGRAMS, "DPU %u got its program from another dpu_load than the first of the set", index);
        *program = each.dpu->program;
    }
    return DPU_OK;
}

dpu_error_t dpu_get_symbol(struct dpu_program_t *program, const char *name, struct dpu_symbol_t *symbol) {
    MESSAGE(m);
    if (!program)
        return refuse(DPU_ERR_NO_PROGRAM_LOADED, "dpu_get_symbol needs the program that dpu_load gave");
    add(&m, program->number);
    add_text(&m, name);
    TRY(ask(&m, "symbol"));
    symbol->address = next_word(&m) ? MRAM_ADDRESSES : 0;
    symbol->address += next_word(&m);
    symbol->size = next_word(&m);
    return DPU_OK;
}

dpu_error_t dpu_launch(struct dpu_set_t set, dpu_launch_policy_t policy) {
    MESSAGE(m);
    if (policy != DPU_SYNCHRONOUS && policy != DPU_ASYNCHRONOUS)
        return refuse(DPU_ERR_INVALID_LAUNCH_POLICY, "it must be DPU_SYNCHRONOUS or DPU_ASYNCHRONOUS, and is %d", policy);
    TRY(add_set(&m, set));
    add(&m, policy == DPU_ASYNCHRONOUS);
    return ask(&m, "launch");
}

dpu_error_t dpu_sync(struct dpu_set_t set) {
    MESSAGE(m);
    TRY(add_set(&m, set));
    return ask(&m, "sync");
}

dpu_error_t dpu_status(struct dpu_set_t set, bool *done, bool *fault) {
    MESSAGE(m);
    TRY(add_set(&m, set));
    TRY(ask(&m, "status"));
    *done = next_word(&m);
    *fault = next_word(&m);
    return DPU_OK;
}

dpu_error_t dpu_boot_rank(struct dpu_rank_t *rank) { return dpu_launch(dpu_set_from_rank(&rank), DPU_ASYNCHRONOUS); }

dpu_error_t dpu_status_rank(struct dpu_rank_t *rank, bool *done, bool *fault) { return dpu_status(dpu_set_from_rank(&rank), done, fault); }

dpu_error_t dpu_status_dpu(struct dpu_t *dpu, bool *done, bool *fault) { return dpu_status(dpu_set_from_dpu(dpu), done, fault); }

dpu_error_t dpu_poll_dpu(struct dpu_t *dpu, bool *running, bool *fault) {
    bool done;
    TRY(dpu_status_dpu(dpu, &done, fault));
    *running = !done;
    return DPU_OK;
}

dpu_error_t dpulog_read_for_dpu(struct dpu_t *dpu, FILE *stream) {
    MESSAGE(m);
    long size;
    TRY(add_set(&m, dpu_set_from_dpu(dpu)));
    TRY(ask(&m, "log"));
    const char *text = next_text(&m, &size);
    return (long)fwrite(text, 1, size, stream) == size ? DPU_OK : refuse(DPU_ERR_SYSTEM, "the log could not be written: %m");
}

dpu_error_t dpu_log_read(struct dpu_set_t dpu, FILE *stream) {
    if (!dpu_from_set(dpu))
        return refuse(DPU_ERR_INVALID_DPU_SET, "dpu_log_read reads one DPU: call it inside DPU_FOREACH");
    fprintf(stream, DPU_LOG_FORMAT_HEADER, dpu_get_id(dpu.dpu));
    return dpulog_read_for_dpu(dpu.dpu, stream);
}
