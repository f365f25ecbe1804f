/* Allocating DPUs, and finding one's way in a set. */
#include "library.h"

/* Returns what a profile such as "a=1,b=2" gives for a key, up to the end of the profile, or NULL. */
static const char *property(const char *profile, const char *key) {
    for (size_t size = strlen(key); profile; profile = strchr(profile, ',')) {
        profile += strspn(profile, ", ");
        if (strncmp(profile, key, size) == 0 && profile[size] == '=')
            return profile + size + 1;
    }
    return NULL;
}

static const char *setting(const char *profile, const char *key, const char *otherwise) {
    const char *own = property(profile, key), *common = property(getenv("UPMEM_PROFILE"), key);
    return own ? own : common ? common : otherwise;
}

static struct _dpu_description_t next_description(struct message *m) {
    enum { DIVISION = 2, INSTRUCTION_BYTES = 6 };
    struct _dpu_description_t d = {.type = HW, .hw.topology = {DPU_MAX_NR_CIS, DPU_MAX_NR_DPUS_PER_CI}};
    d.hw.timings.clock_division = DIVISION, d.hw.timings.fck_frequency_in_mhz = next_word(m) * DIVISION / 1000000;
    d.hw.memories.mram_size = next_word(m);
    d.hw.memories.wram_size = next_word(m) / sizeof(dpuword_t);
    d.hw.memories.iram_size = next_word(m) / INSTRUCTION_BYTES;
    d.hw.dpu.nr_of_threads = next_word(m);
    return d;
}

static struct dpu_rank_t *next_rank(struct message *m) {
    struct dpu_rank_t *rank = zeroed(sizeof *rank);
    rank->number = next_word(m);
    rank->lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    uint64_t places = next_word(m);
    for (int place = 0; place < MAX_NR_DPUS_PER_RANK; place++) {
        struct dpu_t *dpu = &rank->places[place];
        *dpu = (struct dpu_t){.rank = rank, .place = place, .index = -1};
        if (places >> place & 1)
            rank->dpus[dpu->index = rank->dpu_count++] = dpu;
    }
    return rank;
}

static dpu_error_t allocate(uint32_t count, bool counts_ranks, const char *profile, struct dpu_set_t *set) {
    MESSAGE(m);
    bool scatters = strncmp(setting(profile, "sgXferEnable", ""), "true", strlen("true")) == 0;
    uint32_t most_blocks = strtoul(setting(profile, "sgXferMaxBlocksPerDpu", "0"), NULL, 0), dpus = 0;
    if (most_blocks > 0 && !scatters)
        return refuse(DPU_ERR_INVALID_PROFILE, "sgXferMaxBlocksPerDpu needs sgXferEnable=true");
    add(&m, count == DPU_ALLOCATE_ALL ? -1L : count);
    add(&m, counts_ranks);
    TRY(ask(&m, "alloc"));
    struct _dpu_description_t description = next_description(&m);
    uint32_t rank_count = next_word(&m);
    struct dpu_rank_t **ranks = zeroed(rank_count * sizeof *ranks);
    for (uint32_t i = 0; i < rank_count; i++) {
        ranks[i] = next_rank(&m);
        ranks[i]->description = description, ranks[i]->first_index = dpus;
        dpus += ranks[i]->dpu_count;
    }
    for (uint32_t i = 0; i < rank_count && scatters; i++)
        ranks[i]->most_blocks = most_blocks ? most_blocks : dpus;
    *set = (struct dpu_set_t){.kind = DPU_SET_RANKS, .list = {rank_count, ranks}};
    return DPU_OK;
}

dpu_error_t dpu_alloc(uint32_t dpus, const char *profile, struct dpu_set_t *set) { return allocate(dpus, false, profile, set); }

dpu_error_t dpu_alloc_ranks(uint32_t ranks, const char *profile, struct dpu_set_t *set) { return allocate(ranks, true, profile, set); }

dpu_error_t dpu_free(struct dpu_set_t set) {
    MESSAGE(m);
    if (set.kind == DPU_SET_DPU)
        return refuse(DPU_ERR_INVALID_DPU_SET, "dpu_free takes the set that dpu_alloc gave, and not one DPU of it");
    TRY(add_set(&m, set));
    TRY(ask(&m, "free"));
    for (uint32_t i = 0; i < set.list.nr_ranks; i++)
        set.list.ranks[i]->freed = true;
    return DPU_OK;
}

static uint32_t ranks_in(struct dpu_set_t set) { return set.kind == DPU_SET_DPU ? set.dpu != NULL : set.kind == DPU_SET_RANKS && set.list.ranks ? set.list.nr_ranks : 0; }

static struct dpu_rank_t *rank_at(struct dpu_set_t set, uint32_t i) { return set.kind == DPU_SET_DPU ? set.dpu->rank : set.list.ranks[i]; }

dpu_error_t check_set(struct dpu_set_t set) {
    if (ranks_in(set) == 0)
        return refuse(DPU_ERR_INVALID_DPU_SET, "the set was never allocated, or is the variable of a loop that has ended");
    for (uint32_t i = 0; i < ranks_in(set); i++)
        if (rank_at(set, i)->freed)
            return refuse(DPU_ERR_INVALID_DPU_SET, "the set has been freed");
    if (set.kind == DPU_SET_DPU && set.dpu->index < 0)
        return refuse(DPU_ERR_DPU_DISABLED, "DPU %d of rank %d is disabled, or was not allocated", set.dpu->place, set.dpu->rank->number);
    return DPU_OK;
}

/* A set is the index of its one DPU or -1, and the numbers of its ranks. */
dpu_error_t add_set(struct message *m, struct dpu_set_t set) {
    TRY(check_set(set));
    add(m, set.kind == DPU_SET_DPU ? set.dpu->index : -1);
    add(m, ranks_in(set));
    for (uint32_t i = 0; i < ranks_in(set); i++)
        add(m, rank_at(set, i)->number);
    return DPU_OK;
}

dpu_error_t dpu_get_nr_ranks(struct dpu_set_t set, uint32_t *ranks) {
    *ranks = ranks_in(set);
    return check_set(set);
}

dpu_error_t dpu_get_nr_dpus(struct dpu_set_t set, uint32_t *dpus) {
    *dpus = 0;
    for (uint32_t i = 0; i < ranks_in(set); i++)
        *dpus += set.kind == DPU_SET_DPU ? 1 : rank_at(set, i)->dpu_count;
    return check_set(set);
}

/* After its last step a walk keeps its last item. */
static void find_item(struct hpcsim_dpu_walk *w) {
    if (!(w->more = w->rank < ranks_in(w->whole)) || w->whole.kind == DPU_SET_DPU)
        return;
    struct dpu_rank_t **rank = &w->whole.list.ranks[w->rank];
    w->item = w->by_dpu ? dpu_set_from_dpu((*rank)->dpus[w->place]) : dpu_set_from_rank(rank);
}

struct hpcsim_dpu_walk hpcsim_dpu_first(struct dpu_set_t set, bool by_dpu) {
    struct hpcsim_dpu_walk w = {.whole = set, .item = set, .by_dpu = by_dpu};
    if (set.kind == DPU_SET_DPU && set.dpu && !by_dpu)
        w.item = dpu_set_from_rank(&set.dpu->rank);
    find_item(&w);
    return w;
}

void hpcsim_dpu_next(struct hpcsim_dpu_walk *w) {
    w->index++;
    if (!w->by_dpu || w->whole.kind == DPU_SET_DPU || ++w->place == (uint32_t)rank_at(w->whole, w->rank)->dpu_count)
        w->rank++, w->place = 0;
    find_item(w);
}

struct dpu_set_t dpu_set_from_rank(struct dpu_rank_t **rank) { return (struct dpu_set_t){.kind = DPU_SET_RANKS, .list = {1, rank}}; }

struct dpu_set_t dpu_set_from_dpu(struct dpu_t *dpu) { return (struct dpu_set_t){.kind = DPU_SET_DPU, .dpu = dpu}; }

struct dpu_rank_t *dpu_rank_from_set(struct dpu_set_t set) { return ranks_in(set) == 1 ? rank_at(set, 0) : NULL; }

struct dpu_t *dpu_from_set(struct dpu_set_t set) { return set.kind == DPU_SET_DPU ? set.dpu : NULL; }

struct dpu_t *dpu_get(struct dpu_rank_t *rank, dpu_slice_id_t slice, dpu_member_id_t member) {
    return slice < DPU_MAX_NR_CIS && member < DPU_MAX_NR_DPUS_PER_CI ? &rank->places[member * DPU_MAX_NR_CIS + slice] : NULL;
}

struct dpu_rank_t *dpu_get_rank(struct dpu_t *dpu) { return dpu->rank; }

dpu_id_t dpu_get_id(struct dpu_t *dpu) { return dpu_get_rank_id(dpu->rank) << 16 | dpu_get_slice_id(dpu) << 8 | dpu_get_member_id(dpu); }

dpu_id_t dpu_get_rank_id(struct dpu_rank_t *rank) { return rank->number; }

dpu_slice_id_t dpu_get_slice_id(struct dpu_t *dpu) { return dpu->place % DPU_MAX_NR_CIS; }

dpu_member_id_t dpu_get_member_id(struct dpu_t *dpu) { return dpu->place / DPU_MAX_NR_CIS; }

bool dpu_is_enabled(struct dpu_t *dpu) { return dpu->index >= 0; }

int dpu_get_rank_numa_node(struct dpu_rank_t *rank) { return (void)rank, 0; }

dpu_description_t dpu_get_description(struct dpu_rank_t *rank) { return &rank->description; }

dpu_error_t dpu_get_profile_description(const char *profile, dpu_description_t *description) {
    static struct _dpu_description_t common;
    MESSAGE(m);
    (void)profile;
    TRY(ask(&m, "describe"));
    common = next_description(&m);
    *description = &common;
    return DPU_OK;
}

/* Descriptions belong to the library. */
void dpu_free_description(dpu_description_t description) { (void)description; }

void dpu_lock_rank(struct dpu_rank_t *rank) { pthread_mutex_lock(&rank->lock); }

void dpu_unlock_rank(struct dpu_rank_t *rank) { pthread_mutex_unlock(&rank->lock); }
