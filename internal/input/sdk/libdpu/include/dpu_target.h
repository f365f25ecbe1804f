/* What stands behind a rank. hpcsim poses as hardware. */
#ifndef HPCSIM_DPU_TARGET_H
#define HPCSIM_DPU_TARGET_H

typedef enum { FUNCTIONAL_SIMULATOR, CYCLE_ACCURATE_SIMULATOR, RTL_SIMULATOR, HW } dpu_type_t;

/* The bits of a rank's id that are its number. */
#define DPU_TARGET_SHIFT 12
#define DPU_TARGET_MASK 0xfff

#endif
