/* The shape of a DPU. */
#ifndef HPCSIM_DPU_DPUCONST_H
#define HPCSIM_DPU_DPUCONST_H

#define __DPU_MRAM_SIZE_LOG2 26
#define __DPU_NUMBER_OF_THREADS 24

#endif
