/* Assertions. As C requires, each inclusion looks at NDEBUG again. */
#include <dpufault.h>
#include <macro_utils.h>

#undef assert
#ifdef NDEBUG
#define assert(condition) ((void)0)
#else
#define assert(condition) ((condition) ? (void)0 : __dpu_fault(__FAULT_ASSERT_FAILED__))
#endif

#ifndef __cplusplus
#define static_assert _Static_assert
#endif
