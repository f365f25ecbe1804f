/* Launching and polling apart from sets. */
#ifndef HPCSIM_DPU_RUNNER_H
#define HPCSIM_DPU_RUNNER_H

#include "dpu_types.h"

HPCSIM_DPU_API dpu_error_t dpu_boot_rank(struct dpu_rank_t *rank);
HPCSIM_DPU_API dpu_error_t dpu_status_rank(struct dpu_rank_t *rank, bool *done, bool *fault);
HPCSIM_DPU_API dpu_error_t dpu_status_dpu(struct dpu_t *dpu, bool *done, bool *fault);
HPCSIM_DPU_API dpu_error_t dpu_poll_dpu(struct dpu_t *dpu, bool *running, bool *fault);

#endif
