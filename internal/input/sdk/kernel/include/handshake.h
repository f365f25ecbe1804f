/* A meeting of two tasklets. Whichever comes first sleeps. */
#ifndef HPCSIM_DPU_HANDSHAKE_H
#define HPCSIM_DPU_HANDSHAKE_H

#include <sysdef.h>

void handshake_notify(void);
/* Returns 0, or EALREADY if another tasklet is waiting for the same one. */
int handshake_wait_for(sysname_t notifier);

#endif
