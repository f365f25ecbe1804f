#include "textflag.h"

// func address(at uintptr)
TEXT ·address(SB), NOSPLIT, $0-8
	MOVQ       at+0(FP), AX
	PREFETCHT0 (AX)
	PREFETCHT0 64(AX)
	RET

TEXT ·line(SB), NOSPLIT, $0-8
	MOVQ at+0(FP), AX
	PREFETCHT0 (AX)
	RET

// func span(at, size uintptr)
TEXT ·span(SB), NOSPLIT, $0-16
	MOVQ at+0(FP), AX
	MOVQ size+8(FP), BX
	ADDQ AX, BX
	ANDQ $-64, AX

next:
	PREFETCHT0 (AX)
	ADDQ       $64, AX
	CMPQ       AX, BX
	JB         next
	RET

// func paged(pages unsafe.Pointer, first int32, ids []int32)
TEXT ·paged(SB), NOSPLIT, $0-40
	MOVQ pages+0(FP), DI
	MOVL first+8(FP), R8
	MOVQ ids_base+16(FP), SI
	MOVQ ids_len+24(FP), CX
	JMP  test

next:
	MOVL       (SI), AX
	ADDL       R8, AX
	MOVL       AX, BX
	SHRL       $6, BX
	ANDL       $63, AX
	SHLL       $6, AX
	ADDQ       (DI)(BX*8), AX
	PREFETCHT0 (AX)
	ADDQ       $4, SI

test:
	DECQ CX
	JGE  next
	RET
