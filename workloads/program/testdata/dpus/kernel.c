/* Adds 1 to each word of data, after spinning for some turns. Other modes go wrong. */
#include <defs.h>
#include <mram.h>
#include <stdint.h>
#include <stdio.h>

enum { WORDS = 64 };

__mram_noinit uint64_t data[WORDS];
__host uint32_t turns, mode;

int main(void) {
    __dma_aligned uint64_t block[WORDS];
    for (volatile uint32_t i = 0; i < turns || mode == 2; i++) /* the hot line */
        ;
    mram_read(data, block, mode == 1 ? 12 : sizeof block); /* the fault */
    for (int i = 0; i < WORDS; i++)
        block[i]++;
    mram_write(block, data, sizeof block);
    printf("first %u\n", (unsigned)block[0]);
    return 0;
}
