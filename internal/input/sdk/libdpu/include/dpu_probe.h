/* Probes of the energy that the DIMMs of the host's DPUs draw between a start and a stop. */
#ifndef HPCSIM_DPU_PROBE_H
#define HPCSIM_DPU_PROBE_H

#include "dpu_types.h"

typedef enum { DPU_ENERGY, DPU_POWER, DPU_TIME } dpu_probe_quantity_t;
typedef enum { DPU_ACCUMULATE, DPU_AVERAGE } dpu_probe_summary_t;

struct dpu_probe_t {
    bool running;
    unsigned intervals;
    double start_seconds, start_joules, seconds, joules;
};

HPCSIM_DPU_API dpu_error_t dpu_probe_init(const char *name, struct dpu_probe_t *probe);
HPCSIM_DPU_API dpu_error_t dpu_probe_start(struct dpu_probe_t *probe);
HPCSIM_DPU_API dpu_error_t dpu_probe_stop(struct dpu_probe_t *probe);
/* Gives joules or seconds, in all or for the mean interval, or the mean watts. */
HPCSIM_DPU_API dpu_error_t dpu_probe_get(struct dpu_probe_t *probe, dpu_probe_quantity_t quantity, dpu_probe_summary_t summary, double *value);
HPCSIM_DPU_API dpu_error_t dpu_probe_deinit(struct dpu_probe_t *probe);

#endif
