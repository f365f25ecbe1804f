/* Linked last, so that the MRAM heap begins after all the program's variables. */
#include <attributes.h>
#include <stdint.h>

__mram_noinit uint8_t __sys_used_mram_end[0];
