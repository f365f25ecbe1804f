/* Each case is chosen by its name, and stops at the first thing that is wrong. */
#define _GNU_SOURCE
#include <dpu.h>
#include <dpu_log.h>
#include <dpu_management.h>
#include <dpu_memory.h>
#include <dpu_probe.h>
#include <semaphore.h>
#include <time.h>
#include <unistd.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

enum { WORDS = 64, DPUS = 130, RANKS = 3 };

DPU_INCBIN(built_in, "kernel")

static struct dpu_set_t set, each;
static struct dpu_program_t *program;
static uint64_t sent[DPUS][WORDS], got[DPUS][WORDS];

static double now(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec + 1e-9 * t.tv_nsec;
}

static void put(struct dpu_set_t to, const char *name, uint32_t value) { DPU_ASSERT(dpu_copy_to(to, name, 0, &value, sizeof value)); }

static void begin(uint32_t dpus, const char *profile, uint32_t turns) {
    DPU_ASSERT(dpu_alloc(dpus, profile, &set));
    DPU_ASSERT(dpu_load(set, "./kernel", &program));
    put(set, "turns", turns);
    for (int i = 0; i < DPUS * WORDS; i++)
        sent[i / WORDS][i % WORDS] = 1000 * i;
}

static void push(struct dpu_set_t part, dpu_xfer_t direction, uint64_t rows[][WORDS], dpu_xfer_flags_t flags) {
    struct dpu_set_t dpu;
    uint32_t i;
    DPU_FOREACH (part, dpu, i)
        DPU_ASSERT(dpu_prepare_xfer(dpu, rows[i]));
    DPU_ASSERT(dpu_push_xfer(part, direction, "data", 0, sizeof *rows, flags));
}

static void expect_added(uint64_t launches) {
    for (int i = 0; i < DPUS * WORDS; i++)
        assert(got[i / WORDS][i % WORDS] == sent[i / WORDS][i % WORDS] + launches);
}

static void transfers(void) {
    uint32_t dpus, ranks, i;
    struct dpu_symbol_t data;
    begin(DPUS, NULL, 0);
    DPU_ASSERT(dpu_get_nr_dpus(set, &dpus));
    DPU_ASSERT(dpu_get_nr_ranks(set, &ranks));
    assert(dpus == DPUS && ranks == RANKS);
    push(set, DPU_XFER_TO_DPU, sent, DPU_XFER_ASYNC);
    DPU_ASSERT(dpu_launch(set, DPU_ASYNCHRONOUS));
    DPU_ASSERT(dpu_launch(set, DPU_ASYNCHRONOUS));
    push(set, DPU_XFER_FROM_DPU, got, DPU_XFER_DEFAULT); /* it queues behind the launches */
    expect_added(2);

    DPU_ASSERT(dpu_load_from_incbin(set, &built_in, &program));
    DPU_ASSERT(dpu_get_symbol(program, "data", &data));
    DPU_ASSERT(dpu_broadcast_to_symbol(set, data, 0, sent[1], 16, DPU_XFER_DEFAULT));
    DPU_ASSERT(dpu_launch(set, DPU_SYNCHRONOUS));
    DPU_FOREACH (set, each, i) {
        uint64_t by_name, by_address;
        DPU_ASSERT(dpu_copy_from(each, "data", 8, &by_name, 8));
        DPU_ASSERT(dpu_copy_from_mram(each.dpu, (uint8_t *)&by_address, data.address - 0x08000000 + 16, 8));
        assert(by_name == sent[1][1] + 1 && by_address == sent[i][2] + 3);
        if (i == DPUS - 1)
            DPU_ASSERT(dpu_log_read(each, stdout));
    }

    enum { LARGE = 600 << 10 };
    char *large = malloc(LARGE), *back = malloc(LARGE);
    for (int at = 0; at < LARGE; at++)
        large[at] = at % 251;
    DPU_ASSERT(dpu_copy_to(each, DPU_MRAM_HEAP_POINTER_NAME, 8, large, LARGE));
    DPU_ASSERT(dpu_copy_from(each, DPU_MRAM_HEAP_POINTER_NAME, 8, back, LARGE));
    assert(memcmp(large, back, LARGE) == 0);
    DPU_ASSERT(dpu_free(set));
}

/* A row is three blocks, of which the second is empty. */
static bool block_of(struct sg_block_info *block, uint32_t dpu, uint32_t index, void *rows) {
    uint8_t *row = (uint8_t *)(*(uint64_t(**)[WORDS])rows)[dpu];
    *block = index == 0 ? (struct sg_block_info){row, 13} : (struct sg_block_info){row + 13, index == 1 ? 0 : sizeof *sent - 13};
    return index < 3;
}

static dpu_error_t scatter(dpu_xfer_t direction, uint64_t rows[][WORDS], size_t size, dpu_sg_xfer_flags_t flags) {
    return dpu_push_sg_xfer(set, direction, "data", 0, size, &(get_block_t){block_of, &rows, sizeof(void *)}, flags);
}

static void scattering(void) {
    begin(DPUS, "backend=hw,sgXferEnable=true", 0);
    DPU_ASSERT(scatter(DPU_XFER_TO_DPU, sent, sizeof *sent, DPU_SG_XFER_ASYNC));
    DPU_ASSERT(dpu_launch(set, DPU_ASYNCHRONOUS));
    DPU_ASSERT(scatter(DPU_XFER_FROM_DPU, got, sizeof *got, DPU_SG_XFER_DEFAULT));
    expect_added(1);
    assert(scatter(DPU_XFER_TO_DPU, sent, 16, DPU_SG_XFER_DEFAULT) == DPU_ERR_SG_LENGTH_MISMATCH);
    DPU_ASSERT(scatter(DPU_XFER_TO_DPU, sent, 16, DPU_SG_XFER_DISABLE_LENGTH_CHECK));
    begin(1, "sgXferEnable=true,sgXferMaxBlocksPerDpu=2", 0);
    assert(scatter(DPU_XFER_TO_DPU, sent, sizeof *sent, DPU_SG_XFER_DEFAULT) == DPU_ERR_SG_TOO_MANY_BLOCKS);
    begin(1, NULL, 0);
    assert(scatter(DPU_XFER_TO_DPU, sent, sizeof *sent, DPU_SG_XFER_DEFAULT) == DPU_ERR_SG_NOT_ACTIVATED);
}

static void errors(void) {
    struct dpu_set_t never = {0};
    assert(dpu_alloc(0, NULL, &set) == DPU_ERR_ALLOCATION && dpu_alloc_ranks(41, NULL, &set) == DPU_ERR_ALLOCATION);
    assert(dpu_launch(never, DPU_SYNCHRONOUS) == DPU_ERR_INVALID_DPU_SET);
    DPU_ASSERT(dpu_alloc_ranks(1, NULL, &set));
    assert(dpu_launch(set, DPU_SYNCHRONOUS) == DPU_ERR_NO_PROGRAM_LOADED && dpu_copy_to(set, "data", 0, sent, 8) == DPU_ERR_NO_PROGRAM_LOADED);
    assert(dpu_load(set, "absent", NULL) == DPU_ERR_ELF_NO_SUCH_FILE && dpu_load(set, ".", NULL) == DPU_ERR_ELF_INVALID_FILE);
    assert(dpu_load_from_memory(set, (uint8_t *)sent, 64, NULL) == DPU_ERR_ELF_INVALID_FILE);
    DPU_ASSERT(dpu_load_from_memory(set, built_in.buffer, built_in.size, NULL));
    assert(dpu_copy_to(set, "nothing", 0, sent, 8) == DPU_ERR_UNKNOWN_SYMBOL && dpu_copy_to(set, "data", 8, sent, sizeof *sent) == DPU_ERR_INVALID_SYMBOL_ACCESS);
    assert(dpu_copy_to(set, "data", 0, sent, -8) == DPU_ERR_INVALID_SYMBOL_ACCESS);
    assert(dpu_copy_to(set, "data", 4, sent, 8) == DPU_ERR_INVALID_MRAM_ACCESS && dpu_copy_to(set, "mode", 0, sent, 2) == DPU_ERR_INVALID_WRAM_ACCESS);
    assert(dpu_copy_to_symbol(set, (struct dpu_symbol_t){1 << 20, 8}, 0, sent, 8) == DPU_ERR_INVALID_WRAM_ACCESS);
    assert(dpu_copy_from(set, "data", 0, got, 8) == DPU_ERR_INVALID_DPU_SET);
    DPU_FOREACH (set, each)
        break;
    DPU_ASSERT(dpu_load(each, "./kernel", NULL));
    assert(dpu_copy_to(set, "data", 0, sent, 8) == DPU_ERR_DIFFERENT_DPU_PROGRAMS && dpu_free(each) == DPU_ERR_INVALID_DPU_SET);
    DPU_ASSERT(dpu_free(set));
    assert(dpu_free(set) == DPU_ERR_INVALID_DPU_SET && dpu_sync(each) == DPU_ERR_INVALID_DPU_SET);
}

static sem_t finished;

static dpu_error_t launch_and_read(struct dpu_set_t rank, uint32_t index, void *unused) {
    (void)unused;
    DPU_ASSERT(dpu_launch(rank, DPU_SYNCHRONOUS));
    push(rank, DPU_XFER_FROM_DPU, got + 64 * index, DPU_XFER_DEFAULT);
    return DPU_OK;
}

static dpu_error_t post(struct dpu_set_t whole, uint32_t index, void *unused) {
    (void)whole, (void)index, (void)unused;
    expect_added(2);
    return sem_post(&finished) == 0 ? DPU_OK : DPU_ERR_SYSTEM;
}

static dpu_error_t nap(struct dpu_set_t rank, uint32_t index, void *unused) { return (void)rank, (void)index, (void)unused, sleep(100), DPU_OK; }

static dpu_error_t refuse(struct dpu_set_t rank, uint32_t index, void *unused) { return (void)rank, (void)index, (void)unused, DPU_ERR_TIMEOUT; }

/* Returns the time of a launch. */
static double begin_slow(void) {
    begin(DPUS, NULL, 2000);
    double start = now();
    DPU_ASSERT(dpu_launch(set, DPU_SYNCHRONOUS));
    double once = now() - start;
    push(set, DPU_XFER_TO_DPU, sent, DPU_XFER_DEFAULT);
    return once;
}

/* These print their time in launches, to show what overlaps. */
static void callbacks(void) {
    double once = begin_slow(), start = now();
    sem_init(&finished, 0, 0);
    DPU_ASSERT(dpu_launch(set, DPU_ASYNCHRONOUS));
    DPU_ASSERT(dpu_callback(set, launch_and_read, NULL, DPU_CALLBACK_ASYNC));
    DPU_ASSERT(dpu_callback(set, post, NULL, DPU_CALLBACK_ASYNC | DPU_CALLBACK_SINGLE_CALL));
    sem_wait(&finished);
    DPU_ASSERT(dpu_callback(set, nap, NULL, DPU_CALLBACK_ASYNC | DPU_CALLBACK_NONBLOCKING));
    DPU_ASSERT(dpu_launch(set, DPU_SYNCHRONOUS));
    printf("%.2f\n", (now() - start) / once);
    DPU_ASSERT(dpu_callback(set, refuse, NULL, DPU_CALLBACK_ASYNC));
    DPU_ASSERT(dpu_callback(set, nap, NULL, DPU_CALLBACK_ASYNC));
    assert(dpu_sync(set) == DPU_ERR_TIMEOUT && now() - start < 1);
}

static void *drive_rank(void *index) {
    launch_and_read(dpu_set_from_rank(&set.list.ranks[(size_t)index]), (size_t)index, NULL);
    assert(now() < 2000); /* as the clock is virtual on every thread */
    return NULL;
}

static void threads(void) {
    double once = begin_slow(), start = now();
    pthread_t workers[RANKS];
    for (size_t i = 0; i < RANKS; i++)
        pthread_create(&workers[i], NULL, drive_rank, (void *)i);
    for (size_t i = 0; i < RANKS; i++)
        pthread_join(workers[i], NULL);
    expect_added(1);
    printf("%.2f\n", (now() - start) / once);
}

static void polling(void) {
    double once = begin_slow(), start = now();
    bool done = false, fault;
    DPU_ASSERT(dpu_launch(set, DPU_ASYNCHRONOUS));
    while (!done)
        DPU_ASSERT(dpu_status(set, &done, &fault));
    assert(!fault);
    printf("%.2f\n", (now() - start) / once);
}

static void energy(void) {
    struct dpu_probe_t probe;
    double first = now(), joules, seconds;
    begin(DPU_ALLOCATE_ALL, NULL, 0);
    DPU_ASSERT(dpu_probe_init("probe", &probe));
    for (int i = 1; i <= 2; i++) {
        DPU_ASSERT(dpu_probe_start(&probe));
        sleep(i);
        DPU_ASSERT(dpu_probe_stop(&probe));
    }
    DPU_ASSERT(dpu_probe_get(&probe, DPU_ENERGY, DPU_ACCUMULATE, &joules));
    DPU_ASSERT(dpu_probe_get(&probe, DPU_TIME, DPU_AVERAGE, &seconds));
    printf("%.0f %.2f %.2f\n", first, joules, seconds);
}

static void once(void) {
    begin(DPU_ALLOCATE_ALL, NULL, 2000);
    push(set, DPU_XFER_TO_DPU, sent, DPU_XFER_DEFAULT);
    DPU_ASSERT(dpu_launch(set, DPU_SYNCHRONOUS));
    push(set, DPU_XFER_FROM_DPU, got, DPU_XFER_DEFAULT);
    DPU_ASSERT(dpu_free(set));
}

static void launch_in_mode(uint32_t mode) {
    begin(3, NULL, 0);
    DPU_FOREACH (set, each)
        ;
    put(each, "mode", mode);
}

static void fault(void) {
    launch_in_mode(1);
    DPU_ASSERT(dpu_launch(set, DPU_SYNCHRONOUS));
}

static void ignored_fault(void) {
    bool done, faulted;
    uint32_t i;
    launch_in_mode(1);
    dpu_launch(set, DPU_SYNCHRONOUS);
    DPU_FOREACH (set, each, i)
        assert(dpu_status(each, &done, &faulted) == DPU_OK && done && faulted == (i == 2));
}

static void endless(void) {
    launch_in_mode(2);
    dpu_launch(set, DPU_SYNCHRONOUS);
}

static void bad_buffer(void) {
    launch_in_mode(0);
    dpu_copy_from(each, "data", 0, (void *)16, 8); /* the bad buffer */
}

static void unfinished(void) {
    begin(DPUS, NULL, 2000);
    DPU_ASSERT(dpu_launch(set, DPU_ASYNCHRONOUS));
    push(set, DPU_XFER_FROM_DPU, got, DPU_XFER_ASYNC);
    DPU_ASSERT(dpu_callback(set, nap, NULL, DPU_CALLBACK_ASYNC));
}

#ifdef WITH_MPI
static void with_mpi(void) {
    int rank;
    uint64_t total;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    begin(2, NULL, 2000);
    sent[0][0] = rank;
    push(set, DPU_XFER_TO_DPU, sent, DPU_XFER_DEFAULT);
    DPU_ASSERT(dpu_callback(set, launch_and_read, NULL, DPU_CALLBACK_ASYNC));
    MPI_Barrier(MPI_COMM_WORLD);
    DPU_ASSERT(dpu_sync(set));
    MPI_Reduce(got[0], &total, 1, MPI_UINT64_T, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0)
        printf("%d\n", (int)total);
    DPU_ASSERT(dpu_free(set));
    MPI_Finalize();
}
#endif

int main(int argc, char **argv) {
#define CASE(name) if (argc > 1 && strcmp(argv[1], #name) == 0) return name(), 0;
    CASE(transfers) CASE(scattering) CASE(errors) CASE(callbacks) CASE(threads) CASE(polling) CASE(energy) CASE(once)
    CASE(fault) CASE(ignored_fault) CASE(endless) CASE(bad_buffer) CASE(unfinished)
#ifdef WITH_MPI
    CASE(with_mpi)
#endif
    return 2;
}
