/* Blocks whose sizes are powers of two, in a part of the heap. They can be freed. */
#ifndef HPCSIM_DPU_BUDDY_ALLOC_H
#define HPCSIM_DPU_BUDDY_ALLOC_H

#include <stddef.h>

void buddy_init(size_t bytes);
void buddy_reset(void);
void *buddy_alloc(size_t bytes);
void *buddy_realloc(void *block, size_t bytes);
void buddy_free(void *block);

#endif
