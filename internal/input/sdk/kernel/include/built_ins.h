/* Single DPU instructions. The forms that jump, test a condition or use the carry are absent. */
#ifndef HPCSIM_DPU_BUILT_INS_H
#define HPCSIM_DPU_BUILT_INS_H

#include <dpufault.h>
#include <stdint.h>

/* An immediate is written as a string, such as "12" or "0x1f". The compiler works this out. */
__dpu_inline uint32_t __dpu_immediate(const char *text) {
	int hex = text[0] == '0' && (text[1] | 32) == 'x';
	uint32_t value = 0;
	for (unsigned i = hex ? 2 : 0; i < 10 && text[i]; i++) value = value * (hex ? 16 : 10) + (text[i] <= '9' ? text[i] - '0' : (text[i] | 32) - 'a' + 10);
	return value;
}

/* Each byte of the result is 1 if that byte of a and b is the same. */
__attribute__((const)) uint32_t __dpu_compare_bytes(uint32_t a, uint32_t b);
#define __builtin_cmpb4_rrr(result, a, b) ((result) = __dpu_compare_bytes(a, b))

#define __builtin_cao_rr(result, a) ((result) = __builtin_popcount(a))
__dpu_inline uint32_t __dpu_leading_zeros(uint32_t a) { return a ? __builtin_clz(a) : 32; }
#define __builtin_clz_rr(result, a) ((result) = __dpu_leading_zeros(a))
#define __builtin_clo_rr(result, a) ((result) = __dpu_leading_zeros(~(uint32_t)(a)))
#define __builtin_cls_rr(result, a) ((result) = __builtin_clrsb(a))

#define __builtin_extsb_rr(result, a) ((result) = (int8_t)(a))
#define __builtin_extsh_rr(result, a) ((result) = (int16_t)(a))
#define __builtin_extub_rr(result, a) ((result) = (uint8_t)(a))
#define __builtin_extuh_rr(result, a) ((result) = (uint16_t)(a))

#define __builtin_add_rrr(result, a, b) ((result) = (uint32_t)(a) + (uint32_t)(b))
#define __builtin_sub_rrr(result, a, b) ((result) = (uint32_t)(a) - (uint32_t)(b))
#define __builtin_and_rrr(result, a, b) ((result) = (uint32_t)(a) & (uint32_t)(b))
#define __builtin_or_rrr(result, a, b) ((result) = (uint32_t)(a) | (uint32_t)(b))
#define __builtin_xor_rrr(result, a, b) ((result) = (uint32_t)(a) ^ (uint32_t)(b))
#define __builtin_nand_rrr(result, a, b) ((result) = ~((uint32_t)(a) & (uint32_t)(b)))
#define __builtin_nor_rrr(result, a, b) ((result) = ~((uint32_t)(a) | (uint32_t)(b)))
#define __builtin_nxor_rrr(result, a, b) ((result) = ~((uint32_t)(a) ^ (uint32_t)(b)))

#define __builtin_lsl_rrr(result, a, bits) ((result) = (uint32_t)(a) << ((bits) & 31))
#define __builtin_lsr_rrr(result, a, bits) ((result) = (uint32_t)(a) >> ((bits) & 31))
#define __builtin_asr_rrr(result, a, bits) ((result) = (int32_t)(a) >> ((bits) & 31))
#define __builtin_rol_rrr(result, a, bits) ((result) = __builtin_rotateleft32(a, bits))
#define __builtin_ror_rrr(result, a, bits) ((result) = __builtin_rotateright32(a, bits))
#define __builtin_lsl_rri(result, a, bits) __builtin_lsl_rrr(result, a, __dpu_immediate(bits))
#define __builtin_lsr_rri(result, a, bits) __builtin_lsr_rrr(result, a, __dpu_immediate(bits))
#define __builtin_asr_rri(result, a, bits) __builtin_asr_rrr(result, a, __dpu_immediate(bits))
#define __builtin_rol_rri(result, a, bits) __builtin_rol_rrr(result, a, __dpu_immediate(bits))
#define __builtin_ror_rri(result, a, bits) __builtin_ror_rrr(result, a, __dpu_immediate(bits))

#define __builtin_lsl_add_rrri(result, b, a, bits) ((result) = (uint32_t)(b) + ((uint32_t)(a) << __dpu_immediate(bits)))
#define __builtin_lsl_sub_rrri(result, b, a, bits) ((result) = (uint32_t)(b) - ((uint32_t)(a) << __dpu_immediate(bits)))
#define __builtin_lsr_add_rrri(result, b, a, bits) ((result) = (uint32_t)(b) + ((uint32_t)(a) >> __dpu_immediate(bits)))
#define __builtin_rol_add_rrri(result, b, a, bits) ((result) = (uint32_t)(b) + __builtin_rotateleft32(a, __dpu_immediate(bits)))

/* The products of one byte of each factor: s is signed, u unsigned, l the lowest byte and h the next. */
__attribute__((const)) int32_t __dpu_multiply_bytes(uint32_t a, uint32_t b, unsigned kinds);
enum { __dpu_ul, __dpu_uh, __dpu_sl, __dpu_sh };
#define __dpu_product(result, a, kind_a, b, kind_b) ((result) = __dpu_multiply_bytes(a, b, kind_a | kind_b << 2))
#define __builtin_mul_ul_ul_rrr(result, a, b) __dpu_product(result, a, __dpu_ul, b, __dpu_ul)
#define __builtin_mul_ul_uh_rrr(result, a, b) __dpu_product(result, a, __dpu_ul, b, __dpu_uh)
#define __builtin_mul_uh_ul_rrr(result, a, b) __dpu_product(result, a, __dpu_uh, b, __dpu_ul)
#define __builtin_mul_uh_uh_rrr(result, a, b) __dpu_product(result, a, __dpu_uh, b, __dpu_uh)
#define __builtin_mul_sl_ul_rrr(result, a, b) __dpu_product(result, a, __dpu_sl, b, __dpu_ul)
#define __builtin_mul_sl_uh_rrr(result, a, b) __dpu_product(result, a, __dpu_sl, b, __dpu_uh)
#define __builtin_mul_sh_ul_rrr(result, a, b) __dpu_product(result, a, __dpu_sh, b, __dpu_ul)
#define __builtin_mul_sh_uh_rrr(result, a, b) __dpu_product(result, a, __dpu_sh, b, __dpu_uh)
#define __builtin_mul_sl_sl_rrr(result, a, b) __dpu_product(result, a, __dpu_sl, b, __dpu_sl)
#define __builtin_mul_sl_sh_rrr(result, a, b) __dpu_product(result, a, __dpu_sl, b, __dpu_sh)
#define __builtin_mul_sh_sl_rrr(result, a, b) __dpu_product(result, a, __dpu_sh, b, __dpu_sl)
#define __builtin_mul_sh_sh_rrr(result, a, b) __dpu_product(result, a, __dpu_sh, b, __dpu_sh)

#define __builtin_fault_i(code) __dpu_fault(__dpu_immediate(code))
#define __builtin_nop_() __asm__ volatile("nop")

#endif
