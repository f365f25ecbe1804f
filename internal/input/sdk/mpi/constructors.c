/* The constructors of derived datatypes, except those for arrays. */
#include "runtime.h"

static void note_addresses(struct type *t, const MPI_Aint *addresses, int count) { t->addresses = appended(t->addresses, &t->address_count, addresses, count, sizeof *addresses); }

static struct type *repeated(int count, int length, MPI_Aint stride, struct type *inner) {
    check_count(count), check_count(length);
    struct type *t = new_type(1);
    t->runs[0] = (struct run){0, length, retain(inner)}, t->repeats = count, t->stride = stride;
    lay_out(t);
    note_type(t, inner);
    return t;
}

API int MPI_Type_contiguous(int count, MPI_Datatype oldtype, MPI_Datatype *newtype) {
    ENTER;
    struct type *t = repeated(1, count, 0, type_of(oldtype));
    note_integers(t, &count, 1);
    return finish_type(t, MPI_COMBINER_CONTIGUOUS, newtype);
}

API int MPI_Type_vector(int count, int blocklength, int stride, MPI_Datatype oldtype, MPI_Datatype *newtype) {
    ENTER;
    struct type *t = repeated(count, blocklength, stride * extent_of(type_of(oldtype)), type_of(oldtype));
    note_integers(t, (int[]){count, blocklength, stride}, 3);
    return finish_type(t, MPI_COMBINER_VECTOR, newtype);
}

API int MPI_Type_create_hvector(int count, int blocklength, MPI_Aint stride, MPI_Datatype oldtype, MPI_Datatype *newtype) {
    ENTER;
    struct type *t = repeated(count, blocklength, stride, type_of(oldtype));
    note_integers(t, (int[]){count, blocklength}, 2);
    note_addresses(t, &stride, 1);
    return finish_type(t, MPI_COMBINER_HVECTOR, newtype);
}

API int MPI_Type_dup(MPI_Datatype oldtype, MPI_Datatype *newtype) {
    ENTER;
    struct type *old = type_of(oldtype), *t = repeated(1, 1, 0, old);
    t->committed = old->committed, *newtype = MPI_DATATYPE_NULL;
    copy_attributes(&old->object, &t->object);
    return finish_type(t, MPI_COMBINER_DUP, newtype);
}

API int MPI_Type_create_resized(MPI_Datatype oldtype, MPI_Aint lb, MPI_Aint extent, MPI_Datatype *newtype) {
    ENTER;
    struct type *t = resized(type_of(oldtype), lb, extent);
    note_addresses(t, (MPI_Aint[]){lb, extent}, 2);
    note_type(t, type_of(oldtype));
    return finish_type(t, MPI_COMBINER_RESIZED, newtype);
}

/* Blocks at displacements, which are given in elements or in bytes. */
struct listing {
    int count, length_count, type_count; /* one length or one type stands for all */
    const int *lengths, *elements;
    const MPI_Aint *bytes;
    const MPI_Datatype *types;
};

static int from_blocks(int combiner, struct listing b, MPI_Datatype *newtype) {
    struct type *t = new_type(b.count);
    t->types = allocate(b.type_count, sizeof *t->types);
    for (; t->type_count < b.type_count; t->type_count++)
        t->types[t->type_count] = retain(type_of(b.types[t->type_count]));
    for (int i = 0; i < b.count; i++) {
        struct type *inner = t->types[MIN(i, b.type_count - 1)];
        t->runs[i] = (struct run){b.elements ? b.elements[i] * extent_of(inner) : b.bytes[i], b.lengths[MIN(i, b.length_count - 1)], retain(inner)};
        check_count(t->runs[i].length);
    }
    t->combiner = combiner;
    lay_out(t);
    note_integers(t, &b.count, 1);
    note_integers(t, b.lengths, b.length_count);
    note_integers(t, b.elements, b.elements ? b.count : 0);
    note_addresses(t, b.bytes, b.bytes ? b.count : 0);
    return finish_type(t, combiner, newtype);
}

API int MPI_Type_indexed(int count, const int blocklengths[], const int displacements[], MPI_Datatype oldtype, MPI_Datatype *newtype) {
    ENTER;
    return from_blocks(MPI_COMBINER_INDEXED, (struct listing){count, count, 1, blocklengths, displacements, NULL, &oldtype}, newtype);
}

API int MPI_Type_create_hindexed(int count, const int blocklengths[], const MPI_Aint displacements[], MPI_Datatype oldtype, MPI_Datatype *newtype) {
    ENTER;
    return from_blocks(MPI_COMBINER_HINDEXED, (struct listing){count, count, 1, blocklengths, NULL, displacements, &oldtype}, newtype);
}

API int MPI_Type_create_indexed_block(int count, int blocklength, const int displacements[], MPI_Datatype oldtype, MPI_Datatype *newtype) {
    ENTER;
    return from_blocks(MPI_COMBINER_INDEXED_BLOCK, (struct listing){count, 1, 1, &blocklength, displacements, NULL, &oldtype}, newtype);
}

API int MPI_Type_create_hindexed_block(int count, int blocklength, const MPI_Aint displacements[], MPI_Datatype oldtype, MPI_Datatype *newtype) {
    ENTER;
    return from_blocks(MPI_COMBINER_HINDEXED_BLOCK, (struct listing){count, 1, 1, &blocklength, NULL, displacements, &oldtype}, newtype);
}

API int MPI_Type_create_struct(int count, const int blocklengths[], const MPI_Aint displacements[], const MPI_Datatype types[], MPI_Datatype *newtype) {
    ENTER;
    return from_blocks(MPI_COMBINER_STRUCT, (struct listing){count, count, count, blocklengths, NULL, displacements, types}, newtype);
}

API int MPI_Type_hvector(int count, int blocklength, MPI_Aint stride, MPI_Datatype oldtype, MPI_Datatype *newtype) {
    return MPI_Type_create_hvector(count, blocklength, stride, oldtype, newtype);
}

API int MPI_Type_hindexed(int count, const int blocklengths[], const MPI_Aint displacements[], MPI_Datatype oldtype, MPI_Datatype *newtype) {
    return MPI_Type_create_hindexed(count, blocklengths, displacements, oldtype, newtype);
}

API int MPI_Type_struct(int count, const int blocklengths[], const MPI_Aint displacements[], const MPI_Datatype types[], MPI_Datatype *newtype) {
    return MPI_Type_create_struct(count, blocklengths, displacements, types, newtype);
}
