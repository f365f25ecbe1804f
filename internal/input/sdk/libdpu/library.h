/* What the parts of libdpu share. It keeps sets and prepared buffers; all that takes time is a request to the simulator. */
#ifndef HPCSIM_LIBDPU_H
#define HPCSIM_LIBDPU_H

#pragma GCC visibility push(default)
#include "include/dpu.h"
#include "include/dpu_log.h"
#include "include/dpu_management.h"
#include "include/dpu_memory.h"
#include "include/dpu_probe.h"
#include "include/dpu_program.h"
#include "include/dpu_runner.h"
#pragma GCC visibility pop

#include "../mpi/devices.h"

enum { MRAM_ADDRESSES = 0x08000000 };

/* Freed ranks keep their memory, so that a set which is used too late gives an error. */
struct dpu_t {
    struct dpu_rank_t *rank;
    int place, index; /* among all of the rank's DPUs, and among those that the host has, or else -1 */
    struct dpu_program_t *program;
    void *prepared[2]; /* by in_callback */
};

struct dpu_rank_t {
    int number, dpu_count;
    bool freed;
    uint32_t first_index; /* of its DPUs in the allocation */
    uint32_t most_blocks; /* for each DPU in a scattered transfer; 0 if the profile allows none */
    pthread_mutex_t lock;
    struct _dpu_description_t description;
    struct dpu_t places[MAX_NR_DPUS_PER_RANK], *dpus[MAX_NR_DPUS_PER_RANK];
};

/* Each load makes one. */
struct dpu_program_t {
    long number;
};

/* A callback that holds up its ranks has prepared buffers of its own. */
extern _Thread_local bool in_callback;

/* A message collects the words of a request, and then holds those of its answer. */
struct message {
    long *words;
    long count, room;
};

void free_message(struct message *m);
#define MESSAGE(name) struct message name __attribute__((cleanup(free_message))) = {0}

#define TRY(call) do { dpu_error_t status_ = (call); if (status_ != DPU_OK) return status_; } while (0)

void add(struct message *m, long word);
void add_text(struct message *m, const char *text);
dpu_error_t check_set(struct dpu_set_t set);
dpu_error_t add_set(struct message *m, struct dpu_set_t set);
dpu_error_t ask(struct message *m, const char *request);
long next_word(struct message *m);
const char *next_text(struct message *m, long *size);

/* Returns an error, after keeping its cause for dpu_error_to_string and for the notes of the run. */
dpu_error_t refuse(dpu_error_t status, const char *format, ...) __attribute__((format(printf, 2, 3)));
const char *name_of(dpu_error_t status);
const char *cause_of(dpu_error_t status);
void *zeroed(size_t size) __attribute__((returns_nonnull));

/* Where a transfer goes: a symbol by its name, or if that is NULL by its address. */
struct target {
    const char *name;
    struct dpu_symbol_t symbol;
    uint32_t offset;
    size_t size;
};

/* Begins a transfer's request. Then come its buffers, each as a number of blocks and their addresses and sizes. */
dpu_error_t add_transfer(struct message *m, struct dpu_set_t set, dpu_xfer_t direction, struct target target, bool one_buffer, bool async);
dpu_error_t common_program(struct dpu_set_t set, struct dpu_program_t **program);

#endif
