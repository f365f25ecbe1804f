/* The WRAM heap, which keeps growing from launch to launch until it is reset. */
#ifndef HPCSIM_DPU_ALLOC_H
#define HPCSIM_DPU_ALLOC_H

#include <attributes.h>
#include <buddy_alloc.h>
#include <fsb_allocator.h>
#include <stddef.h>

void *mem_alloc(size_t bytes);
void *mem_reset(void);

#endif
