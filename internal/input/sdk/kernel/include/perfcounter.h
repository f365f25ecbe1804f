/* The DPU's counter, which has 36 bits and moves in steps of 16. */
#ifndef HPCSIM_DPU_PERFCOUNTER_H
#define HPCSIM_DPU_PERFCOUNTER_H

#include <stdbool.h>
#include <stdint.h>

typedef uint64_t perfcounter_t;
typedef enum { COUNT_SAME, COUNT_CYCLES, COUNT_INSTRUCTIONS, COUNT_NOTHING } perfcounter_config_t;

extern const volatile uint32_t CLOCKS_PER_SEC;

perfcounter_t perfcounter_get(void);
perfcounter_t perfcounter_config(perfcounter_config_t what, bool reset);

#endif
