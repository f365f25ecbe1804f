/* Stopping a DPU. */
#ifndef HPCSIM_DPU_DPUFAULT_H
#define HPCSIM_DPU_DPUFAULT_H

#include <attributes.h>

#define __FAULT_ALLOC_HEAP_FULL__ 1
#define __FAULT_DIVISION_BY_ZERO__ 2
#define __FAULT_ASSERT_FAILED__ 3
#define __FAULT_HALT__ 4
#define __FAULT_PRINTF_OVERFLOW__ 5
#define __FAULT_MRAM_UNALIGNED__ 8

__NO_RETURN void __dpu_fault(int code);

#endif
