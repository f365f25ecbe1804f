/* Each tasklet's latest error. */
#ifndef HPCSIM_DPU_ERRNO_H
#define HPCSIM_DPU_ERRNO_H

#include <defs.h>
#include <dpuconst.h>

extern int __dpu_errors[__DPU_NUMBER_OF_THREADS];
#define errno (__dpu_errors[me()])

#define EALREADY 7
#define EDOM 18
#define EINVAL 28
#define ENOMEM 49
#define ERANGE 72

#endif
