/* MRAM at any address and size. Two tasklets may write different bytes of the same 8 at once. */
#ifndef HPCSIM_DPU_MRAM_UNALIGNED_H
#define HPCSIM_DPU_MRAM_UNALIGNED_H

#include <defs.h>
#include <mram.h>
#include <vmutex.h>

/* Returns where the first byte is in the buffer, which needs room for up to 14 more bytes than are asked for. */
void *mram_read_unaligned(const void *mram, void *buffer, unsigned bytes);
/* The two addresses must be equal modulo 8. */
void mram_write_unaligned(const void *wram, void *mram, unsigned bytes);

/* Locks the 8 bytes around an address, and returns where that address is in a copy of them. */
void *__dpu_begin_update(void *mram);
void __dpu_end_update(void *mram);

#define __dpu_update(type, mram, change) \
	do { \
		void *__address = (void *)(mram); \
		type *__copy = (type *)__dpu_begin_update(__address); \
		change; \
		__dpu_end_update(__address); \
	} while (0)

#define mram_write_int_atomic(mram, value) __dpu_update(int, mram, *__copy = (value))
#define mram_write_byte_atomic(mram, value) __dpu_update(uint8_t, mram, *__copy = (value))
#define mram_update_int_atomic(mram, update, argument) __dpu_update(int, mram, (update)(__copy, argument))
#define mram_update_byte_atomic(mram, update, argument) __dpu_update(uint8_t, mram, (update)(__copy, argument))

#endif
