/* Printing to the DPU's log. */
#ifndef HPCSIM_DPU_STDIO_H
#define HPCSIM_DPU_STDIO_H

#include <attributes.h>
#include <stddef.h>

/* The log takes no MRAM here, and always holds 1 MiB. */
#define STDOUT_BUFFER_INIT(bytes) _Static_assert((bytes) >= 8 && (bytes) % 8 == 0, "the size of the log must be a multiple of 8");

int printf(const char *format, ...);
int puts(const char *text);
int putchar(int character);

#endif
