/* Uses each part of the runtime. The host chooses a case in out[0]. A comment that names a case marks its line. */
#include <alloc.h>
#include <assert.h>
#include <barrier.h>
#include <built_ins.h>
#include <ctype.h>
#include <defs.h>
#include <dpuruntime.h>
#include <errno.h>
#include <handshake.h>
#include <inttypes.h>
#include <limits.h>
#include <mram.h>
#include <mram_unaligned.h>
#include <mutex_pool.h>
#include <perfcounter.h>
#include <profiling.h>
#include <sem.h>
#include <seqread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vmutex.h>

__host int32_t out[8];
__mram int32_t primes[4] = {2, 3, 5, 7};
__mram_noinit uint8_t bytes[1024];

BARRIER_INIT(all, NR_TASKLETS);
MUTEX_INIT(mutex);
SEMAPHORE_INIT(room, 1);
MUTEX_POOL_INIT(pool, 2);
VMUTEX_INIT(locks, 16, 2);
STDOUT_BUFFER_INIT(256)

/* Keeps the compiler from working out the answers. */
static volatile int one = 1, negative = -7;

/* Loses updates unless the tasklets take turns, since each waits for DMA in between. */
static void count(int32_t *counter) {
	int32_t before = *counter;
	bytes[8 * me()] = before;
	*counter = before + 1;
}

static void add(int *to, int amount) { *to += amount; }

static void synchronisation(void) {
	mutex_lock(mutex), count(&out[1]), mutex_unlock(mutex);
	sem_take(&room), count(&out[2]), sem_give(&room);
	mutex_pool_lock(&pool, 1 + 2 * me()), count(&out[3]), mutex_pool_unlock(&pool, 1 + 2 * me());
	vmutex_lock(&locks, 9), count(&out[4]), vmutex_unlock(&locks, 9);
	while (!mutex_trylock(mutex)) continue;
	count(&out[1]), mutex_unlock(mutex);
	if (me() > 0) handshake_wait_for(me() - 1);
	out[5] = 10 * out[5] + me() + 1;
	if (me() < NR_TASKLETS - 1) handshake_notify();
	mram_update_int_atomic(&primes[1], add, 10);
	mram_write_byte_atomic(&bytes[512 + me()], 1);
	barrier_wait(&all);
	out[6] = primes[1], out[7] = *(__mram_ptr int32_t *)&bytes[512];
}

static void memories(void) {
	uint8_t *buffer = mem_alloc(512);
	for (int i = 0; i < 512; i++) buffer[i] = i % 251;
	mram_write(buffer, bytes, 512);
	memcpy(bytes + 512, bytes, 512 * one);
	seqreader_t reader;
	uint8_t *at = seqread_init(seqread_alloc(), bytes + 3, &reader);
	for (int i = 3; i < 1000; i += 7, at = seqread_get(at, 7, &reader)) assert(*at == i % 512 % 251 && seqread_tell(at, &reader) == bytes + i);
	assert(*(uint8_t *)seqread_seek(bytes + 9, &reader) == 9);
	mram_write_unaligned(buffer + 101, bytes + 5, 300);
	at = mram_read_unaligned(bytes + 4, buffer, 302);
	assert(at[0] == 4 && at[1] == 101 && at[300] == 400 % 251 && at[301] == 305 % 251);

	for (int i = 0; i < 512; i++) buffer[i] = i;
	memmove(buffer + 1, buffer, 300 * one);
	assert(buffer[1] == 0 && buffer[2] == 1 && buffer[300] == 299 % 256);
	memcpy(buffer + 3, buffer, 300 * one); // which goes forwards
	assert(buffer[5] == 1 && buffer[300] == 0 && buffer[302] == 1);

	fsb_allocator_t blocks = fsb_alloc(12, 2);
	char *a = fsb_get(blocks), *b = fsb_get(blocks);
	assert(b == a + 16 && !fsb_get(blocks));
	fsb_free(blocks, a);
	assert(fsb_get(blocks) == a);

	buddy_init(2048);
	a = buddy_alloc(33), b = buddy_alloc(1000);
	assert(b == a + 1024 && !buddy_alloc(1024) && errno == ENOMEM);
	strcpy(a, "kept");
	char *moved = buddy_realloc(a, 500);
	assert(moved == a + 512 && !strcmp(moved, "kept"));
	buddy_free(moved), buddy_free(b + 40);
	assert(buddy_alloc(2048) == a);
	assert(mem_reset() == buffer);
}

static void language(void) {
	char text[24] = " -42,to,,DPU", *rest;
	text[1] += one - 1;
	unsigned long wide = 1UL << 40 * one;
	printf("%lu %d %d %d %" PRIx64 " %.2f\n", wide, (int)sizeof(long), LONG_MAX > INT_MAX, __builtin_clzl(wide), wide * wide / 3 + wide, one / 4.0f + 1e3 * one);
	printf("%d", atoi(strtok_r(text, ",", &rest)));
	for (char *word; (word = strtok_r(NULL, ",", &rest));) printf(" %s:%u", strrev(strupr(word)), strlen(word));
	uint32_t equal, product, sum;
	__builtin_cmpb4_rrr(equal, 0x11223344 * one, 0x11003300);
	__builtin_mul_sh_ul_rrr(product, 0xFE00 * one, 0x0103);
	__builtin_lsl_add_rrri(sum, 1, one, "12");
	printf(" %#x %d %u %u\n", equal, product, sum, CLOCKS_PER_SEC);
}

static void counters(void) {
	for (int what = COUNT_CYCLES; what <= COUNT_NOTHING; what++) {
		perfcounter_config(what, true);
		for (int i = 0; i < 5000; i++) __asm__ volatile("nop");
		out[what] = perfcounter_get();
	}
}

static __noinline int deep(int n) { /* stack */
	volatile int frame[8] = {n};
	return n ? deep(n - 1) + frame[0] : 0; /* stack */
}

static void contended(void) {
	for (int i = 0; i < 500; i++) {
		int product = (i - 1000) * negative; /* hot */
		mutex_lock(mutex); /* waits */
		out[1] += product;
		for (int j = 0; j < 20; j++) __asm__ volatile("nop");
		mutex_unlock(mutex);
	}
}

int main(int count, char **words) {
	assert(!count && !words);
	if (out[0] == 0) synchronisation();
	if (out[0] == 1) contended();
	if (me() != 2) return 0;
	switch (out[0]) {
	case 2: memories(); break;
	case 3: language(); break;
	case 4: counters(); break;
	case 5: assert(!one); break; /* assertion */
	case 6: out[1] = 7 / out[1]; break; /* division */
	case 7: mram_read(bytes + one, out, 16); break; /* DMA */
	case 8: out[1] = strlen((char *)out[1]); break; /* null */
	case 9: out[1] = deep(100 * one); break;
	case 10: barrier_wait(&all); break; /* deadlock */
	}
	return 0;
}
