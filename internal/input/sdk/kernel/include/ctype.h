/* Classes of ASCII characters. */
#ifndef HPCSIM_DPU_CTYPE_H
#define HPCSIM_DPU_CTYPE_H

#include <attributes.h>

__dpu_inline int isdigit(int c) { return (unsigned)c - '0' < 10; }
__dpu_inline int islower(int c) { return (unsigned)c - 'a' < 26; }
__dpu_inline int isupper(int c) { return (unsigned)c - 'A' < 26; }
__dpu_inline int isalpha(int c) { return islower(c | 32); }
__dpu_inline int isalnum(int c) { return isalpha(c) || isdigit(c); }
__dpu_inline int isxdigit(int c) { return isdigit(c) || (unsigned)(c | 32) - 'a' < 6; }
__dpu_inline int isblank(int c) { return c == ' ' || c == '\t'; }
__dpu_inline int isspace(int c) { return c == ' ' || (unsigned)c - '\t' < 5; }
__dpu_inline int iscntrl(int c) { return (unsigned)c < ' ' || c == 127; }
__dpu_inline int isprint(int c) { return (unsigned)c - ' ' < 95; }
__dpu_inline int isgraph(int c) { return (unsigned)c - '!' < 94; }
__dpu_inline int ispunct(int c) { return isgraph(c) && !isalnum(c); }
__dpu_inline int tolower(int c) { return isupper(c) ? c + 32 : c; }
__dpu_inline int toupper(int c) { return islower(c) ? c - 32 : c; }

#endif
