/* The variables of which each rank of a shared process has its own copy. */
#include <link.h>

#include "libc.h"

static struct {
    char *start;
    long size;
} regions[8];
static int region_count;
static long total;
static char *first_values;

void keep_apart(void *start, long size) {
    regions[region_count].start = start, regions[region_count++].size = size;
    total += size;
}

void save_variables(char *to) {
    for (int i = 0; i < region_count; to += regions[i++].size)
        memcpy(to, regions[i].start, regions[i].size);
}

void restore_variables(const char *from) {
    for (int i = 0; i < region_count; from += regions[i++].size)
        memcpy(regions[i].start, from, regions[i].size);
}

/* C++ keeps a thread's exceptions, and the formats and buffers of its streams, in its library. */
static void keep_cplusplus_apart(void) {
    struct exceptions {
        void *caught;
        unsigned uncaught;
    } *(*exceptions)(void) = dlsym(RTLD_DEFAULT, "__cxa_get_globals");
    void (*construct_streams)(void *) = dlsym(RTLD_DEFAULT, "_ZNSt8ios_base4InitC1Ev");
    if (exceptions)
        keep_apart(exceptions(), sizeof(struct exceptions));
    if (!construct_streams)
        return;
    construct_streams(&(char){0});
    const char *const streams[] = {"_ZSt3cin", "_ZSt4cout", "_ZSt4cerr", "_ZSt4clog"};
    for (long i = 0; i < LENGTH(streams); i++) {
        void *stream = dlsym(RTLD_DEFAULT, streams[i]);
        Dl_info place;
        const ElfW(Sym) * symbol;
        if (stream && dladdr1(stream, &place, (void **)&symbol, RTLD_DL_SYMENT) && symbol)
            keep_apart(stream, symbol->st_size);
    }
}

/* std::ios_base::sync_with_stdio would give the streams buffers that all ranks share. */
EXPORTED bool _ZNSt8ios_base15sync_with_stdioEb(bool synchronised) { return sharing_process || ORIGINAL(_ZNSt8ios_base15sync_with_stdioEb)(synchronised); }

void note_first_values(void) {
    keep_cplusplus_apart();
    save_variables(first_values = allocate(total, 1));
}

char *fresh_variables(void) { return copy_of(first_values, total, 1); }
