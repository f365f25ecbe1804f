/* Blocks of one size, in a part of the heap. They can be freed. */
#ifndef HPCSIM_DPU_FSB_ALLOCATOR_H
#define HPCSIM_DPU_FSB_ALLOCATOR_H

typedef void **fsb_allocator_t;

fsb_allocator_t fsb_alloc(unsigned bytes, unsigned blocks);
/* Returns NULL if all the blocks are taken. */
void *fsb_get(fsb_allocator_t pool);
void fsb_free(fsb_allocator_t pool, void *block);

#endif
