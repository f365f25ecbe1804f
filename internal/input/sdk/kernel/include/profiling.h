/* Marks for the SDK's profiler, which do nothing here: `hpcsim explain` profiles every line. */
#ifndef HPCSIM_DPU_PROFILING_H
#define HPCSIM_DPU_PROFILING_H

typedef struct dpu_profiling_t dpu_profiling_t;

#define PROFILING_INIT(name) extern dpu_profiling_t name
#define profiling_start(section) ((void)0)
#define profiling_stop(section) ((void)0)

#endif
