/* The program that a DPU holds. */
#ifndef HPCSIM_DPU_PROGRAM_H
#define HPCSIM_DPU_PROGRAM_H

#include "dpu_types.h"

HPCSIM_DPU_API struct dpu_program_t *dpu_get_program(struct dpu_t *dpu);

#endif
