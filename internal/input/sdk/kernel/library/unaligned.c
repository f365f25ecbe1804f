#include <dpuconst.h>
#include <mram_unaligned.h>

enum { locks = 2048 };

static __atomic_bit uint8_t mram_unaligned_lock;
static uint8_t held[locks / 8];
static struct vmutex words = {held, &mram_unaligned_lock, 0};
static __dma_aligned uint8_t copies[__DPU_NUMBER_OF_THREADS][8];

static unsigned offset_of(const void *address) { return (uintptr_t)address % 8; }
static void *word_of(const void *address) { return (void *)((uintptr_t)address & -8); }
static unsigned lock_of(const void *address) { return (uintptr_t)address / 8 % locks; }

void *__dpu_begin_update(void *mram) {
	vmutex_lock(&words, lock_of(mram));
	mram_read(word_of(mram), copies[me()], 8);
	return copies[me()] + offset_of(mram);
}

void __dpu_end_update(void *mram) {
	mram_write(copies[me()], word_of(mram), 8);
	vmutex_unlock(&words, lock_of(mram));
}

__weak void *mram_read_unaligned(const void *mram, void *buffer, unsigned bytes) {
	mram_read(word_of(mram), buffer, (offset_of(mram) + bytes + 7) & -8);
	return (char *)buffer + offset_of(mram);
}

__weak void mram_write_unaligned(const void *wram, void *mram, unsigned bytes) {
	if (offset_of(wram) != offset_of(mram)) __dpu_fault(__FAULT_MRAM_UNALIGNED__);
	const uint8_t *from = wram;
	for (uint8_t *to = mram, *end = to + bytes; to < end;) {
		unsigned left = end - to, part = left & -8;
		if (part && !offset_of(to)) {
			mram_write(from, to, part);
		} else {
			part = left < 8 - offset_of(to) ? left : 8 - offset_of(to);
			uint8_t *copy = __dpu_begin_update(to);
			for (unsigned i = 0; i < part; i++) copy[i] = from[i];
			__dpu_end_update(to);
		}
		from += part, to += part;
	}
}
