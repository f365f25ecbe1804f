/* Reading MRAM in order through a cache of two pages, so that an item may cross the end of the first. */
#ifndef HPCSIM_DPU_SEQREAD_H
#define HPCSIM_DPU_SEQREAD_H

#include <macro_utils.h>
#include <mram.h>

#ifndef SEQREAD_CACHE_SIZE
#define SEQREAD_CACHE_SIZE 256
#endif
_Static_assert(SEQREAD_CACHE_SIZE >= 32 && SEQREAD_CACHE_SIZE <= 1024 && !((SEQREAD_CACHE_SIZE) & ((SEQREAD_CACHE_SIZE) - 1)),
	"SEQREAD_CACHE_SIZE must be a power of two, from 32 to 1024");

typedef uintptr_t seqreader_buffer_t;
typedef struct {
	seqreader_buffer_t wram_cache;
	uintptr_t mram_addr;
} seqreader_t;

void *__dpu_alloc_aligned(unsigned bytes, unsigned alignment);

#define __dpu_page ((uintptr_t)(SEQREAD_CACHE_SIZE))

__dpu_inline seqreader_buffer_t seqread_alloc(void) { return (seqreader_buffer_t)__dpu_alloc_aligned(2 * __dpu_page, __dpu_page); }

__dpu_inline void __dpu_read_pages(seqreader_t *reader, uintptr_t start) {
	reader->mram_addr = start;
	__builtin_dpu_ldma((void *)reader->wram_cache, (void *)start, 2 * __dpu_page);
}

__dpu_inline void *seqread_init(seqreader_buffer_t cache, const void *mram, seqreader_t *reader) {
	reader->wram_cache = cache;
	__dpu_read_pages(reader, (uintptr_t)mram & -__dpu_page);
	return (void *)(cache + (uintptr_t)mram % __dpu_page);
}

__dpu_inline void *seqread_seek(const void *mram, seqreader_t *reader) {
	if ((uintptr_t)mram - reader->mram_addr >= __dpu_page) __dpu_read_pages(reader, (uintptr_t)mram & -__dpu_page);
	return (void *)(reader->wram_cache + (uintptr_t)mram % __dpu_page);
}

/* Returns the item that lies some bytes, at most a page, after another. */
__dpu_inline void *seqread_get(const void *item, uint32_t bytes, seqreader_t *reader) {
	uintptr_t next = (uintptr_t)item + bytes;
	if (__builtin_expect((next ^ (uintptr_t)item) >= __dpu_page, 0)) {
		__dpu_read_pages(reader, reader->mram_addr + __dpu_page);
		next -= __dpu_page;
	}
	return (void *)next;
}

__dpu_inline void *seqread_tell(const void *item, seqreader_t *reader) { return (void *)(reader->mram_addr + (uintptr_t)item % __dpu_page); }

#endif
