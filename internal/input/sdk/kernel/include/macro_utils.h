/* Joining and quoting the values of macros. */
#ifndef HPCSIM_DPU_MACRO_UTILS_H
#define HPCSIM_DPU_MACRO_UTILS_H

#define __dpu_quote(text) #text
#define __dpu_join(left, right) left##right
#define __STR(text) __dpu_quote(text)
#define __CONCAT(left, right) __dpu_join(left, right)

#endif
