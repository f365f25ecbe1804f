/* The tasklet that is running. */
#ifndef HPCSIM_DPU_DEFS_H
#define HPCSIM_DPU_DEFS_H

#include <attributes.h>
#include <dpufault.h>
#include <macro_utils.h>
#include <sysdef.h>

__attribute__((const)) sysname_t __builtin_dpu_tid(void);

__dpu_inline sysname_t me(void) { return __builtin_dpu_tid(); }
__dpu_inline __NO_RETURN void halt(void) { __dpu_fault(__FAULT_HALT__); }

/* Returns the bytes of this tasklet's stack that are free. */
int check_stack(void);

#endif
