/* For the files that stand in front of functions of the C library. */
#ifndef HPCSIM_LIBC_H
#define HPCSIM_LIBC_H

#include <dlfcn.h>

#include "runtime.h"

#define ORIGINAL(name) __extension__({ \
    static __typeof__(name) *original_; \
    original_ ? original_ : (original_ = (__typeof__(name) *)dlsym(RTLD_NEXT, #name)); \
})

void keep_apart(void *start, long size);
void note_first_values(void);
char *fresh_variables(void);
void save_variables(char *to);
void restore_variables(const char *from);

void save_libc_state(void);
void restore_libc_state(void);

#endif
