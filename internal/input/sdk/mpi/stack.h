/* The stack that the ranks of one process share. */
#ifndef HPCSIM_STACK_H
#define HPCSIM_STACK_H

#include <signal.h>

#include "runtime.h"

/* What a waiting rank had on the stack, as a copy or as the pages themselves. */
struct stowed {
    char *copy, *pages;
    long used;
};

void create_stack(long bytes);
/* These three must be called from another stack. A fresh one holds only zeros, as that of a new process does. */
stack_t fresh_stack(void);
void stow_stack(struct stowed *s, const char *lowest);
void restore_stack(struct stowed *s);

#endif
