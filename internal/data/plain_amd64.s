//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// The bytes -16 to -1.
DATA lanes<>+0(SB)/8, $0xf7f6f5f4f3f2f1f0
DATA lanes<>+8(SB)/8, $0xfffefdfcfbfaf9f8
GLOBL lanes<>(SB), RODATA|NOPTR, $16

// SPLAT fills a vector with copies of four bytes.
#define SPLAT(bytes, X) MOVL $bytes, AX; VMOVD AX, X; VPBROADCASTD X, X

// func plainRows(text []byte, columns []column, row int, sep separator, mark byte) (rows, end int)
//
// SI is the cell, R8 the start of its row and R9 the end of the text.
// DI is the column, R10 the end of the columns and R11 the row's index.
TEXT ·plainRows(SB), NOSPLIT, $0-80
	MOVQ   text_base+0(FP), SI
	MOVQ   text_len+8(FP), R9
	ADDQ   SI, R9
	MOVQ   columns_len+32(FP), R10
	IMULQ  $column__size, R10
	ADDQ   columns_base+24(FP), R10
	MOVQ   row+48(FP), R11
	LEAQ   ·exactPowers(SB), R12

	MOVBLZX      sep+56(FP), AX
	VMOVD        AX, X4
	VPBROADCASTB X4, X4
	MOVBLZX      mark+57(FP), AX
	VMOVD        AX, X5
	VPBROADCASTB X5, X5
	SPLAT(0x0a0a0a0a, X6)  // \n
	SPLAT(0x23232323, X7)  // #, which is " with the low bit set
	SPLAT(0x01010101, X8)
	SPLAT(0x30303030, X9)  // 0
	SPLAT(0x76767676, X10) // takes 10 to the high bit
	SPLAT(0x010a010a, X11) // 10, 1
	SPLAT(0x00010064, X12) // 100, 1
	SPLAT(0x00012710, X13) // 10000, 1

row:
	MOVQ SI, R8
	CMPQ SI, R9
	JAE  stop
	MOVQ columns_base+24(FP), DI

cell:
	MOVQ  column_numbers(DI), R13
	TESTQ R13, R13
	JZ    unwanted
	CMPB  (SI), $' '
	JEQ   space

	// CX = the cell's length. Only this is needed to start on the next cell.
	VMOVDQU      (SI), X0
	VPBROADCASTB column_end(DI), X1
	VPCMPEQB     X0, X1, X1
	VPMOVMSKB    X1, CX
	TZCNTL       CX, CX
	JCS          stop

	// DX = 1 for a minus sign. AX = a bit for each other byte that is no digit.
	XORL      DX, DX
	CMPB      (SI), $'-'
	SETEQ     DX
	VPSUBB    X9, X0, X1
	VPADDUSB  X10, X1, X1
	VPMOVMSKB X1, AX
	BZHIL     CX, AX, AX
	POPCNTL   AX, BX
	CMPL      BX, CX
	JEQ       stop           // no digits
	XORL      DX, AX

	// There may be one such byte, the mark.
	VPCMPEQB  X0, X5, X1
	VPMOVMSKB X1, BX
	BLSIL     BX, BX
	ANDNL     AX, BX, BX
	JNZ       stop

	// AX = the offset after the mark, BX = the number of decimals; both 0 with no mark.
	MOVL    CX, R14
	TZCNTL  AX, R15
	LEAL    1(R15), R15
	CMOVLCC R15, AX
	CMOVLCC R15, R14
	MOVL    CX, BX
	SUBL    R14, BX

	// Move the digits to the right end, those before the mark by one more to close the gap.
	// A negative index gives 0, as does the sign.
	VMOVD        CX, X1
	VPBROADCASTB X1, X1
	VPADDB       lanes<>(SB), X1, X1
	VMOVD        AX, X2
	VPBROADCASTB X2, X2
	VPCMPGTB     X1, X2, X2
	VPADDB       X2, X1, X1
	VPSUBUSB     X9, X0, X0
	VPSHUFB      X1, X0, X0

	// Join them in pairs, fours and eights.
	VPMADDUBSW X11, X0, X0
	VPMADDWD   X12, X0, X0
	VPACKUSDW  X0, X0, X0
	VPMADDWD   X13, X0, X0
	VMOVQ      X0, AX
	MOVL       AX, R14
	SHRQ       $32, AX
	IMUL3Q     $100000000, R14, R14
	ADDQ       R14, AX

	// Fifteen digits are exact in a float64, so the division is the only rounding.
	VCVTSI2SDQ AX, X8, X0
	VDIVSD     (R12)(BX*8), X0, X0
	SHLQ       $63, DX
	VMOVQ      DX, X1
	VORPD      X1, X0, X0
	VMOVSD     X0, (R13)(R11*8)

next:
	LEAQ 1(SI)(CX*1), SI
	ADDQ $column__size, DI
	CMPQ DI, R10
	JB   cell
	INCQ R11
	JMP  row

space:
	INCQ SI
	CMPB (SI), $' '
	JEQ  space
	JMP  cell

longer:
	ADDQ $16, SI

unwanted:
	// The first separator, line end, quote or # must be the byte that ends this column.
	VMOVDQU   (SI), X0
	VPCMPEQB  X0, X4, X1
	VPCMPEQB  X0, X6, X2
	VPOR      X8, X0, X0
	VPCMPEQB  X0, X7, X0
	VPOR      X1, X2, X1
	VPOR      X1, X0, X0
	VPMOVMSKB X0, CX
	TZCNTL    CX, CX
	JCS       longer
	MOVBLZX   (SI)(CX*1), AX
	CMPB      AX, column_end(DI)
	JEQ       next

stop:
	SUBQ row+48(FP), R11
	MOVQ R11, rows+64(FP)
	SUBQ text_base+0(FP), R8
	MOVQ R8, end+72(FP)
	RET
