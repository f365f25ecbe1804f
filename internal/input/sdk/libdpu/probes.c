/* The energy probes. */
#include "library.h"

static dpu_error_t read_meter(double *seconds, double *joules) {
    MESSAGE(m);
    TRY(ask(&m, "energy"));
    *seconds = 1e-12 * next_word(&m);
    memcpy(joules, &(long){next_word(&m)}, sizeof *joules);
    return DPU_OK;
}

dpu_error_t dpu_probe_init(const char *name, struct dpu_probe_t *probe) {
    (void)name;
    *probe = (struct dpu_probe_t){0};
    return DPU_OK;
}

dpu_error_t dpu_probe_deinit(struct dpu_probe_t *probe) { return dpu_probe_init(NULL, probe); }

dpu_error_t dpu_probe_start(struct dpu_probe_t *probe) {
    probe->running = true;
    return read_meter(&probe->start_seconds, &probe->start_joules);
}

dpu_error_t dpu_probe_stop(struct dpu_probe_t *probe) {
    double seconds, joules;
    if (!probe->running)
        return refuse(DPU_ERR_INTERNAL, "dpu_probe_stop needs a dpu_probe_start before it");
    TRY(read_meter(&seconds, &joules));
    probe->seconds += seconds - probe->start_seconds, probe->joules += joules - probe->start_joules;
    probe->intervals++, probe->running = false;
    return DPU_OK;
}

dpu_error_t dpu_probe_get(struct dpu_probe_t *probe, dpu_probe_quantity_t quantity, dpu_probe_summary_t summary, double *value) {
    double divisor = quantity == DPU_POWER ? probe->seconds : summary == DPU_AVERAGE ? probe->intervals : 1;
    *value = divisor == 0 ? 0 : (quantity == DPU_TIME ? probe->seconds : probe->joules) / divisor;
    return DPU_OK;
}
