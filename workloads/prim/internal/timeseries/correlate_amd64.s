#include "textflag.h"

// func correlate32(dots, series, query *int32, n int)
TEXT ·correlate32(SB), NOSPLIT, $0-32
	MOVQ    dots+0(FP), DI
	MOVQ    series+8(FP), SI
	MOVQ    query+16(FP), DX
	MOVQ    n+24(FP), CX
	VMOVDQU (DI), Y0
	VMOVDQU 32(DI), Y1
	VMOVDQU 64(DI), Y2
	VMOVDQU 96(DI), Y3

loop:
	VPBROADCASTD (DX), Y4
	VPMULLD      (SI), Y4, Y5
	VPMULLD      32(SI), Y4, Y6
	VPMULLD      64(SI), Y4, Y7
	VPMULLD      96(SI), Y4, Y8
	VPADDD       Y5, Y0, Y0
	VPADDD       Y6, Y1, Y1
	VPADDD       Y7, Y2, Y2
	VPADDD       Y8, Y3, Y3
	ADDQ         $4, SI
	ADDQ         $4, DX
	DECQ         CX
	JNZ          loop

	VMOVDQU Y0, (DI)
	VMOVDQU Y1, 32(DI)
	VMOVDQU Y2, 64(DI)
	VMOVDQU Y3, 96(DI)
	VZEROUPPER
	RET
