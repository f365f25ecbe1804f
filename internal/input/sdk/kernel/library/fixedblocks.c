/* The free blocks form a list through their first words. A pool is the word that points to the first. */
#include <alloc.h>
#include <atomic_bit.h>
#include <dpufault.h>

static __atomic_bit uint8_t fsb_lock;

__weak fsb_allocator_t fsb_alloc(unsigned bytes, unsigned blocks) {
	enum { more_than_any_heap = 1 << 23 };
	if (bytes > more_than_any_heap) __dpu_fault(__FAULT_ALLOC_HEAP_FULL__);
	bytes = bytes ? (bytes + 7) & -8 : 8;
	if (blocks > more_than_any_heap / bytes) __dpu_fault(__FAULT_ALLOC_HEAP_FULL__);
	char *first = mem_alloc(bytes * blocks + sizeof(void *)), *end = first + bytes * blocks;
	void **link = (void **)end;
	for (char *block = first; block < end; block += bytes) {
		*link = block;
		link = (void **)block;
	}
	*link = NULL;
	return (fsb_allocator_t)end;
}

__weak void *fsb_get(fsb_allocator_t pool) {
	__dpu_lock(&fsb_lock);
	void **block = *pool;
	if (block) *pool = *block;
	__dpu_unlock(&fsb_lock);
	return block;
}

__weak void fsb_free(fsb_allocator_t pool, void *block) {
	__dpu_lock(&fsb_lock);
	*(void **)block = *pool;
	*pool = block;
	__dpu_unlock(&fsb_lock);
}
