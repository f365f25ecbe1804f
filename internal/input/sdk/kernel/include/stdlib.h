/* The part of C's library that a DPU has. There is no malloc: see alloc.h. */
#ifndef HPCSIM_DPU_STDLIB_H
#define HPCSIM_DPU_STDLIB_H

#include <attributes.h>
#include <stddef.h>

#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1

/* abort stops the DPU with a fault. exit ends only the tasklet that calls it. */
__NO_RETURN void abort(void);
__NO_RETURN void exit(int status);

int atoi(const char *text);
long long __dpu_atol(const char *text);
#define atol __dpu_atol

__dpu_inline int abs(int a) { return a < 0 ? -a : a; }
__dpu_inline long long llabs(long long a) { return a < 0 ? -a : a; }
#define labs llabs

typedef struct { int quot, rem; } div_t;
typedef struct { long long quot, rem; } ldiv_t, lldiv_t;

__dpu_inline div_t div(int a, int b) { return (div_t){a / b, a % b}; }
__dpu_inline ldiv_t ldiv(long long a, long long b) { return (ldiv_t){a / b, a % b}; }
__dpu_inline lldiv_t lldiv(long long a, long long b) { return ldiv(a, b); }
__dpu_inline char *getenv(const char *name) { return (void)name, (char *)NULL; }

#endif
