/* The one stack on which the ranks of a shared process take turns. A stack for each would cost two pages and a page
 * table, which is several times what a waiting rank has on it. */
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "stack.h"

/* A large frame may jump far past the end. */
enum { GUARD = 64 << 20 };

/* So much is copied. Of a deeper stack the pages are moved, which costs a mapping, and Linux allows about 65,000. */
enum { MOST_COPIED = 128 << 10, MOST_MOVED = 30000 };

static char *bottom;
static long size, moved;

static char *map(char *at, long bytes, int access) {
    char *pages = mmap(at, bytes, access, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK | (at ? MAP_FIXED : 0), -1, 0);
    if (pages == MAP_FAILED)
        end_run("there is no address space for another stack of %ld bytes; lower workload.stack_size", size);
    madvise(pages, bytes, MADV_NOHUGEPAGE);
    return pages;
}

static void move(char *from, char *to) {
    if (mremap(from, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, to) == MAP_FAILED)
        end_run("its stack could not be moved; set workload.processes = \"per-rank\"");
}

void create_stack(long bytes) {
    long page = sysconf(_SC_PAGESIZE);
    size = (bytes + page - 1) / page * page;
    bottom = map(map(NULL, GUARD + size, PROT_NONE) + GUARD, size, PROT_READ | PROT_WRITE);
}

stack_t fresh_stack(void) {
    madvise(bottom, size, MADV_DONTNEED);
    return (stack_t){.ss_sp = bottom, .ss_size = size};
}

void stow_stack(struct stowed *s, const char *lowest) {
    /* A signal handler, or a coroutine of the program's, runs elsewhere. */
    s->used = lowest >= bottom && lowest < bottom + size ? bottom + size - lowest : size;
    if (s->used > MOST_COPIED && moved < MOST_MOVED) {
        move(bottom, s->pages = map(NULL, size, PROT_NONE));
        map(bottom, size, PROT_READ | PROT_WRITE);
        moved++;
    } else {
        s->copy = copy_of(bottom + size - s->used, s->used, 1);
    }
}

void restore_stack(struct stowed *s) {
    if (s->pages)
        move(s->pages, bottom), moved--;
    else
        memcpy(bottom + size - s->used, s->copy, s->used), free(s->copy);
    *s = (struct stowed){0};
}

bool is_near_stack_end(const void *address) {
    const char *at = address;
    if (bottom)
        return at < bottom && at >= bottom - GUARD;
    struct rlimit limit;
    extern void *__libc_stack_end;
    getrlimit(RLIMIT_STACK, &limit);
    return limit.rlim_cur != RLIM_INFINITY && at < (char *)__libc_stack_end && at > (char *)__libc_stack_end - limit.rlim_cur - GUARD;
}
