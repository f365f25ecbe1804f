/* The types of a tasklet's number. */
#ifndef HPCSIM_DPU_SYSDEF_H
#define HPCSIM_DPU_SYSDEF_H

typedef unsigned sysname_t;
typedef unsigned thread_id_t;

#endif
