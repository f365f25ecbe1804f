/* Packing in the portable representation, whose numbers begin with their highest byte. */
#include "runtime.h"

struct conversion {
    unsigned char *packed; /* NULL if it only counts */
    long size;
    bool unpacking;
};

static void convert_number(struct conversion *c, unsigned char *native, long native_size, long size, bool is_signed) {
    const bool little_endian = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__;
    unsigned char *packed = c->packed ? c->packed + c->size : NULL;
    for (long i = 0; packed && i < native_size; i++) {
        unsigned char *byte = native + (little_endian ? i : native_size - 1 - i);
        if (c->unpacking)
            *byte = i < size ? packed[size - 1 - i] : is_signed && packed[0] >> 7 ? 0xff : 0;
        else if (i < size)
            packed[size - 1 - i] = *byte;
    }
    c->size += size;
}

/* It is packed in quadruple precision, which some computers' own is too. */
static void convert_long_double(struct conversion *c, unsigned char *native) {
#if __LDBL_MANT_DIG__ == 113
    convert_number(c, native, 16, 16, false);
#elif defined __SIZEOF_FLOAT128__
    long double value = 0;
    if (c->packed && !c->unpacking)
        memcpy(&value, native, sizeof value);
    __float128 wide = value;
    convert_number(c, (unsigned char *)&wide, 16, 16, false);
    if (c->unpacking)
        value = wide, memcpy(native, &value, sizeof value);
#else
    (void)c, (void)native, unsupported("long double in external32");
#endif
}

static void convert_element(struct conversion *c, MPI_Aint at, const struct type *t) {
    MPI_Datatype handle = t->object.handle;
    long parts = t->family == COMPLEX || t->family == QUAD_COMPLEX ? 2 : 1, each = t->size / parts;
    bool is_long_double = (t->family == REAL || t->family == COMPLEX) && each > 8;
    long size = handle == MPI_LONG || handle == MPI_UNSIGNED_LONG ? 4 : handle == MPI_WCHAR ? 2 : each;
    for (long part = 0; part < parts; part++) {
        unsigned char *native = (unsigned char *)(at + part * each);
        is_long_double ? convert_long_double(c, native) : convert_number(c, native, each, size, t->family == SIGNED);
    }
}

static void convert(struct conversion *c, MPI_Aint at, long count, const struct type *t) {
    for (long i = 0; i < count && t->size > 0; i++, at += extent_of(t)) {
        if (t->run_count == 0)
            convert_element(c, at, t);
        for (long repeat = 0; repeat < t->repeats; repeat++)
            for (const struct run *r = t->runs; r < t->runs + t->run_count; r++)
                convert(c, at + repeat * t->stride + r->displacement, r->length, r->type);
    }
}

static long external_size(const char *datarep, long count, const struct type *t) {
    if (strcmp(datarep, "external32") != 0)
        fail(MPI_ERR_UNSUPPORTED_DATAREP, "there is no representation %s", datarep);
    check_count(count);
    struct conversion counting = {0};
    convert(&counting, 0, 1, t);
    return count * counting.size;
}

static int convert_buffer(const char *datarep, struct buffer b, const void *packed, MPI_Aint room, MPI_Aint *position, bool unpacking) {
    long size = external_size(datarep, b.count, b.type);
    if (*position < 0 || size > room - *position)
        fail(MPI_ERR_TRUNCATE, "%ld bytes do not fit at %ld in a buffer of %ld", size, *position, room);
    convert(&(struct conversion){(unsigned char *)packed, *position, unpacking}, (MPI_Aint)b.address, b.count, b.type);
    *position += size;
    return MPI_SUCCESS;
}

API int MPI_Pack_external(const char *datarep, const void *inbuf, int incount, MPI_Datatype datatype, void *outbuf, MPI_Aint outsize, MPI_Aint *position) {
    ENTER;
    return convert_buffer(datarep, buffer_of(inbuf, incount, datatype), outbuf, outsize, position, false);
}

API int MPI_Unpack_external(const char *datarep, const void *inbuf, MPI_Aint insize, MPI_Aint *position, void *outbuf, int outcount, MPI_Datatype datatype) {
    ENTER;
    return convert_buffer(datarep, buffer_of(outbuf, outcount, datatype), inbuf, insize, position, true);
}

API int MPI_Pack_external_size(const char *datarep, int incount, MPI_Datatype datatype, MPI_Aint *size) {
    ENTER;
    *size = external_size(datarep, incount, type_of(datatype));
    return MPI_SUCCESS;
}
