/* The life of a derived datatype, and what can be asked about one. */
#include <limits.h>

#include "runtime.h"

struct type *type_of(MPI_Datatype handle) {
    struct type *t = predefined_type(handle);
    return t ? t : object_of(handle, DATATYPE, MPI_ERR_TYPE, "datatype");
}

struct type *committed_type(MPI_Datatype handle) {
    struct type *t = type_of(handle);
    if (!t->committed)
        fail(MPI_ERR_TYPE, "a datatype has not been committed");
    return t;
}

static void destroy_type(struct object *object) {
    struct type *t = (struct type *)object;
    t->object.references = 1; /* the attributes' callbacks may still use it */
    delete_attributes(object);
    for (long i = 0; i < t->run_count; i++)
        release(t->runs[i].type);
    for (int i = 0; i < t->type_count; i++)
        release(t->types[i]);
    free(t->runs), free(t->integers), free(t->addresses), free(t->types);
}

struct type *new_type(long run_count) {
    check_count(run_count);
    struct type *t = new_object(DATATYPE, sizeof *t, destroy_type);
    t->runs = allocate(t->run_count = run_count, sizeof *t->runs), t->repeats = 1;
    return t;
}

/* A bound is the furthest of its candidates, where those that are fixed beat all others. */
struct bound {
    MPI_Aint at;
    bool known, fixed;
};

static void widen(struct bound *b, MPI_Aint at, bool fixed, int direction) {
    if (!b->known || fixed > b->fixed || (fixed == b->fixed && direction * (at - b->at) > 0))
        *b = (struct bound){at, true, fixed};
}

/* Works out a type's size and bounds from its runs. */
void lay_out(struct type *t) {
    struct bound lower = {0}, upper = {0}, true_lower = {0}, true_upper = {0};
    MPI_Aint reach = (t->repeats - 1) * t->stride, next = 0;
    bool mixed = false;
    t->dense = true;
    for (struct run *r = t->runs; r < t->runs + t->run_count && t->repeats > 0; r++) {
        struct type *inner = r->type;
        if (r->length == 0 || (inner->size == 0 && !inner->fixed_lower && !inner->fixed_upper))
            continue;
        MPI_Aint span = (r->length - 1) * extent_of(inner);
        MPI_Aint first = r->displacement + MIN(span, 0) + MIN(reach, 0), last = r->displacement + MAX(span, 0) + MAX(reach, 0);
        if (inner->object.handle != MPI_UB) /* as in MPICH, a marker moves only its own bound */
            widen(&lower, first + inner->lower, inner->fixed_lower, -1);
        if (inner->object.handle != MPI_LB)
            widen(&upper, last + inner->upper, inner->fixed_upper, 1);
        if (inner->size == 0)
            continue;
        bool follows = t->size == 0 || r->displacement + inner->true_lower == next;
        t->dense &= follows && inner->dense && (r->length == 1 || extent_of(inner) == inner->size);
        next = r->displacement + inner->true_lower + r->length * inner->size;
        widen(&true_lower, first + inner->true_lower, false, -1);
        widen(&true_upper, last + inner->true_upper, false, 1);
        mixed |= t->size > 0 && t->basic != inner->basic;
        t->basic = mixed ? NULL : inner->basic;
        t->size += r->length * inner->size, t->elements += r->length * inner->elements;
        t->alignment = MAX(t->alignment, inner->alignment);
    }
    t->dense &= t->repeats <= 1 || t->stride == t->size || t->size == 0;
    t->size *= t->repeats, t->elements *= t->repeats;
    t->lower = lower.at, t->upper = upper.at, t->fixed_lower = lower.fixed, t->fixed_upper = upper.fixed;
    t->true_lower = true_lower.at, t->true_upper = true_upper.at;
    /* As in MPICH, only a type of several others is padded to its alignment. */
    if (!t->fixed_upper && t->alignment > 0 && (mixed || t->combiner == MPI_COMBINER_STRUCT))
        t->upper += (t->alignment - extent_of(t) % t->alignment) % t->alignment;
}

struct type *resized(struct type *inner, MPI_Aint lower, MPI_Aint extent) {
    struct type *t = new_type(1);
    t->runs[0] = (struct run){0, 1, retain(inner)};
    lay_out(t);
    t->lower = lower, t->upper = lower + extent, t->fixed_lower = t->fixed_upper = true;
    return t;
}

/* These keep the arguments that a type was made from. */
void note_integers(struct type *t, const int *integers, int count) { t->integers = appended(t->integers, &t->integer_count, integers, count, sizeof *integers); }

void note_type(struct type *t, struct type *inner) { t->types = appended(t->types, &t->type_count, &(struct type *){retain(inner)}, 1, sizeof inner); }

int finish_type(struct type *t, int combiner, MPI_Datatype *handle) {
    t->combiner = combiner;
    *handle = t->object.handle;
    return MPI_SUCCESS;
}

API int MPI_Type_commit(MPI_Datatype *datatype) {
    ENTER;
    type_of(*datatype)->committed = true;
    return MPI_SUCCESS;
}

API int MPI_Type_free(MPI_Datatype *datatype) {
    ENTER;
    if (predefined_type(*datatype))
        fail(MPI_ERR_TYPE, "%s is predefined, and cannot be freed", type_of(*datatype)->name);
    release(type_of(*datatype));
    *datatype = MPI_DATATYPE_NULL;
    return MPI_SUCCESS;
}

API int MPI_Type_size_x(MPI_Datatype datatype, MPI_Count *size) {
    ENTER;
    *size = type_of(datatype)->size;
    return MPI_SUCCESS;
}

API int MPI_Type_size(MPI_Datatype datatype, int *size) {
    ENTER;
    *size = type_of(datatype)->size > INT_MAX ? MPI_UNDEFINED : type_of(datatype)->size;
    return MPI_SUCCESS;
}

API int MPI_Type_get_extent(MPI_Datatype datatype, MPI_Aint *lb, MPI_Aint *extent) {
    ENTER;
    *lb = type_of(datatype)->lower, *extent = extent_of(type_of(datatype));
    return MPI_SUCCESS;
}

API int MPI_Type_get_true_extent(MPI_Datatype datatype, MPI_Aint *true_lb, MPI_Aint *true_extent) {
    ENTER;
    *true_lb = type_of(datatype)->true_lower, *true_extent = type_of(datatype)->true_upper - *true_lb;
    return MPI_SUCCESS;
}

API int MPI_Type_get_extent_x(MPI_Datatype datatype, MPI_Count *lb, MPI_Count *extent) { return MPI_Type_get_extent(datatype, lb, extent); }

API int MPI_Type_get_true_extent_x(MPI_Datatype datatype, MPI_Count *true_lb, MPI_Count *true_extent) { return MPI_Type_get_true_extent(datatype, true_lb, true_extent); }

API int MPI_Type_extent(MPI_Datatype datatype, MPI_Aint *extent) { return MPI_Type_get_extent(datatype, &(MPI_Aint){0}, extent); }

API int MPI_Type_lb(MPI_Datatype datatype, MPI_Aint *displacement) { return MPI_Type_get_extent(datatype, displacement, &(MPI_Aint){0}); }

API int MPI_Type_ub(MPI_Datatype datatype, MPI_Aint *displacement) {
    ENTER;
    *displacement = type_of(datatype)->upper;
    return MPI_SUCCESS;
}

API int MPI_Type_get_envelope(MPI_Datatype datatype, int *num_integers, int *num_addresses, int *num_datatypes, int *combiner) {
    ENTER;
    struct type *t = type_of(datatype);
    *num_integers = t->integer_count, *num_addresses = t->address_count, *num_datatypes = t->type_count, *combiner = t->combiner;
    return MPI_SUCCESS;
}

API int MPI_Type_get_contents(MPI_Datatype datatype, int max_integers, int max_addresses, int max_datatypes, int integers[], MPI_Aint addresses[], MPI_Datatype datatypes[]) {
    ENTER;
    struct type *t = type_of(datatype);
    if (t->combiner == MPI_COMBINER_NAMED)
        fail(MPI_ERR_TYPE, "%s is predefined, and has no contents", t->name);
    if (max_integers < t->integer_count || max_addresses < t->address_count || max_datatypes < t->type_count)
        fail(MPI_ERR_ARG, "an array is too short for the contents");
    for (int i = 0; i < t->integer_count; i++)
        integers[i] = t->integers[i];
    for (int i = 0; i < t->address_count; i++)
        addresses[i] = t->addresses[i];
    for (int i = 0; i < t->type_count; i++)
        datatypes[i] = ((struct object *)retain(t->types[i]))->handle;
    return MPI_SUCCESS;
}

API int MPI_Type_set_name(MPI_Datatype datatype, const char *type_name) {
    ENTER;
    copy_name(type_of(datatype)->name, type_name);
    return MPI_SUCCESS;
}

API int MPI_Type_get_name(MPI_Datatype datatype, char *type_name, int *resultlen) {
    ENTER;
    return get_name(type_of(datatype)->name, type_name, resultlen);
}
