/* ScaLAPACK before 2.2.3 reads EST in PDLACON before anything has set it. If the ranks' stacks hold different
 * leftovers there, they take different branches, under any MPI. Preloading this sets it. */
#define _GNU_SOURCE
#include <dlfcn.h>

typedef void estimator(int *, double *, int *, int *, int *, double *, int *, int *, int *, int *, double *, int *);

void pdlacon_(int *n, double *v, int *iv, int *jv, int *descv, double *x, int *ix, int *jx, int *descx, int *signs, double *estimate, int *step) {
    if (*step == 0)
        *estimate = 0;
    ((estimator *)dlsym(RTLD_NEXT, "pdlacon_"))(n, v, iv, jv, descv, x, ix, jx, descx, signs, estimate, step);
}
