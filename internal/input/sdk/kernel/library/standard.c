/* C's library. Every function is weak, since programs often bring their own. */
#include <ctype.h>
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

int __dpu_errors[__DPU_NUMBER_OF_THREADS];

__weak int memcmp(const void *a, const void *b, size_t bytes) {
	for (const uint8_t *x = a, *y = b; bytes--; x++, y++)
		if (*x != *y) return *x - *y;
	return 0;
}

__weak void *memchr(const void *from, int value, size_t bytes) {
	for (const uint8_t *at = from; bytes--; at++)
		if (*at == (uint8_t)value) return (void *)at;
	return NULL;
}

__weak size_t strnlen(const char *text, size_t most) {
	size_t length = 0;
	while (length < most && text[length]) length++;
	return length;
}

__weak size_t strlen(const char *text) {
	const char *end = text;
	while (*end) end++;
	return end - text;
}

__weak int strncmp(const char *a, const char *b, size_t most) {
	for (; most; most--, a++, b++)
		if (*a != *b || !*a) return (uint8_t)*a - (uint8_t)*b;
	return 0;
}

__weak int strcmp(const char *a, const char *b) { return strncmp(a, b, SIZE_MAX); }

__weak char *stpcpy(char *to, const char *from) {
	while ((*to = *from++)) to++;
	return to;
}

__weak char *stpncpy(char *to, const char *from, size_t bytes) {
	size_t length = strnlen(from, bytes);
	memcpy(to, from, length);
	return memset(to + length, 0, bytes - length);
}

__weak char *strcpy(char *to, const char *from) { return stpcpy(to, from), to; }
__weak char *strncpy(char *to, const char *from, size_t bytes) { return stpncpy(to, from, bytes), to; }
__weak char *strcat(char *to, const char *from) { return stpcpy(to + strlen(to), from), to; }

__weak char *strncat(char *to, const char *from, size_t most) {
	*stpncpy(to + strlen(to), from, strnlen(from, most)) = 0;
	return to;
}

__weak char *strchr(const char *text, int character) {
	for (; *text != (char)character; text++)
		if (!*text) return NULL;
	return (char *)text;
}

__weak char *strrchr(const char *text, int character) {
	const char *last = NULL;
	do
		if (*text == (char)character) last = text;
	while (*text++);
	return (char *)last;
}

__weak char *strstr(const char *text, const char *part) {
	for (size_t length = strlen(part); strncmp(text, part, length); text++)
		if (!*text) return NULL;
	return (char *)text;
}

__weak size_t strspn(const char *text, const char *set) {
	size_t length = 0;
	while (text[length] && strchr(set, text[length])) length++;
	return length;
}

__weak size_t strcspn(const char *text, const char *set) {
	size_t length = 0;
	while (!strchr(set, text[length])) length++;
	return length;
}

__weak char *strpbrk(const char *text, const char *set) {
	text += strcspn(text, set);
	return *text ? (char *)text : NULL;
}

__weak char *strsep(char **rest, const char *separators) {
	char *word = *rest;
	if (word && (*rest = strpbrk(word, separators))) *(*rest)++ = 0;
	return word;
}

__weak char *strtok_r(char *text, const char *separators, char **rest) {
	if (text) *rest = text;
	if (!*rest) return NULL;
	*rest += strspn(*rest, separators);
	return **rest ? strsep(rest, separators) : NULL;
}

__weak char *strlwr(char *text) {
	for (char *at = text; *at; at++) *at = tolower(*at);
	return text;
}

__weak char *strupr(char *text) {
	for (char *at = text; *at; at++) *at = toupper(*at);
	return text;
}

__weak char *strrev(char *text) {
	for (char *left = text, *right = text + strlen(text); right - left > 1;) {
		char moved = *left;
		*left++ = *--right;
		*right = moved;
	}
	return text;
}

long long __dpu_atol(const char *text) {
	while (isspace(*text)) text++;
	int negative = *text == '-';
	uint64_t value = 0;
	for (text += negative || *text == '+'; isdigit(*text); text++) value = value * 10 + (*text - '0');
	return negative ? -value : value;
}

__weak int atoi(const char *text) { return __dpu_atol(text); }

/* The compiler calls this to check a 64-bit product for overflow, and to sum some loops in closed form. */
__weak __uint128_t __multi3(__uint128_t a, __uint128_t b) {
	uint64_t a0 = (uint32_t)a, a1 = (uint64_t)a >> 32, b0 = (uint32_t)b, b1 = (uint64_t)b >> 32;
	uint64_t middle = a1 * b0 + (a0 * b0 >> 32), other = a0 * b1 + (uint32_t)middle;
	uint64_t high = a1 * b1 + (middle >> 32) + (other >> 32) + (uint64_t)(a >> 64) * (uint64_t)b + (uint64_t)a * (uint64_t)(b >> 64);
	return (__uint128_t)high << 64 | (uint64_t)a * (uint64_t)b;
}
