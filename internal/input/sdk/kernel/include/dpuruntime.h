/* Hints for the compiler. */
#ifndef HPCSIM_DPU_DPURUNTIME_H
#define HPCSIM_DPU_DPURUNTIME_H

#include <defs.h>
#include <stdint.h>

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define unreachable() __builtin_unreachable()

#endif
