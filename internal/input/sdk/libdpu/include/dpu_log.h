/* What kernels print. */
#ifndef HPCSIM_DPU_LOG_H
#define HPCSIM_DPU_LOG_H

#include "dpu_types.h"

#define DPU_LOG_FORMAT_HEADER "=== DPU#0x%x ===\n"

/* It is dpu_log_read without the heading. */
HPCSIM_DPU_API dpu_error_t dpulog_read_for_dpu(struct dpu_t *dpu, FILE *stream);

#endif
