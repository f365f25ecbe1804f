/* The values that users attach to communicators, datatypes and windows. */
#include "runtime.h"

struct keyval {
    struct object object;
    enum kind kind;
    MPI_Copy_function *copy;
    MPI_Delete_function *delete;
    void *extra;
    bool freed; /* by the user, while attributes may still have it */
};

/* A rank keeps all its attributes in one list, the newest first, since predefined types are shared among ranks. */
struct attribute {
    struct object *owner;
    struct keyval *keyval;
    void *value;
    struct attribute *next;
};

int MPIR_Dup_fn(int owner, int keyval, void *extra, void *value, void *copy, int *flag) {
    (void)owner, (void)keyval, (void)extra;
    *(void **)copy = value, *flag = 1;
    return MPI_SUCCESS;
}

static struct keyval *keyval_of(int handle, enum kind kind) {
    struct keyval *k = object_of(handle, KEYVAL, MPI_ERR_KEYVAL, "attribute key of the program's own");
    if (k->kind != kind)
        fail(MPI_ERR_KEYVAL, "the attribute key is for another kind of object");
    return k;
}

/* A keyval of NULL stands for any. */
static struct attribute **find(struct object *owner, struct keyval *k) {
    struct attribute **at = &me->attributes;
    while (*at && ((*at)->owner != owner || (k && (*at)->keyval != k)))
        at = &(*at)->next;
    return at;
}

static void add(struct object *owner, struct keyval *k, void *value) { me->attributes = copy_of(&(struct attribute){owner, retain(k), value, me->attributes}, 1, sizeof(struct attribute)); }

static void drop(struct attribute *a) {
    int error = MPI_SUCCESS;
    struct object *owner = a->owner;
    struct keyval *k = retain(a->keyval);
    if (k->delete)
        CALL_BACK(error = k->delete(owner->handle, k->object.handle, a->value, k->extra));
    struct attribute **at = find(owner, k); /* the callback may have changed the list */
    if (error == MPI_SUCCESS && (a = *at))
        *at = a->next, release(k), free(a);
    release(k);
    if (error != MPI_SUCCESS)
        fail(error, "the function that deletes an attribute returned %d", error);
}

void delete_attributes(struct object *owner) {
    while (*find(owner, NULL))
        drop(*find(owner, NULL));
}

void copy_attributes(struct object *from, struct object *to) {
    int count = 0;
    struct attribute *all __attribute__((cleanup(free_temporary))) = NULL;
    for (struct attribute *a = me->attributes; a; a = a->next)
        if (a->owner == from && a->keyval->copy)
            all = appended(all, &count, a, 1, sizeof *a);
    while (count-- > 0) {
        struct keyval *k = all[count].keyval;
        void *value = NULL;
        int error, wanted = 0;
        CALL_BACK(error = k->copy(from->handle, k->object.handle, k->extra, all[count].value, &value, &wanted));
        if (error != MPI_SUCCESS)
            fail(error, "the function that copies an attribute returned %d", error);
        if (wanted)
            add(to, k, value);
    }
}

int create_keyval(enum kind kind, MPI_Copy_function *copy, MPI_Delete_function *delete, int *handle, void *extra) {
    struct keyval *k = new_object(KEYVAL, sizeof *k, NULL);
    k->kind = kind, k->copy = copy, k->delete = delete, k->extra = extra;
    *handle = k->object.handle;
    return MPI_SUCCESS;
}

int free_keyval(enum kind kind, int *handle) {
    struct keyval *k = keyval_of(*handle, kind);
    if (!k->freed)
        k->freed = true, release(k);
    *handle = MPI_KEYVAL_INVALID;
    return MPI_SUCCESS;
}

int delete_attribute(struct object *owner, int keyval) {
    struct attribute *a = *find(owner, keyval_of(keyval, kind_of(owner->handle)));
    if (a)
        drop(a);
    return MPI_SUCCESS;
}

int set_attribute(struct object *owner, int keyval, void *value) {
    struct keyval *k = retain(keyval_of(keyval, kind_of(owner->handle)));
    delete_attribute(owner, keyval);
    add(owner, k, value);
    release(k);
    return MPI_SUCCESS;
}

int get_attribute(struct object *owner, int keyval, void *value, int *found) {
    struct attribute *a = *find(owner, keyval_of(keyval, kind_of(owner->handle)));
    if ((*found = a != NULL))
        *(void **)value = a->value;
    return MPI_SUCCESS;
}

static int *predefined_attribute(int keyval) {
    static int tag_ub = (1 << 30) - 1, host = MPI_PROC_NULL, io = MPI_ANY_SOURCE, wtime_is_global = 1, appnum, last_code;
    switch (keyval) {
    case MPI_TAG_UB: return &tag_ub;
    case MPI_HOST: return &host;
    case MPI_IO: return &io;
    case MPI_WTIME_IS_GLOBAL: return &wtime_is_global;
    case MPI_UNIVERSE_SIZE: return &world_size;
    case MPI_APPNUM: return &appnum;
    case MPI_LASTUSEDCODE: return last_code = last_used_error(), &last_code;
    default: return NULL;
    }
}

API int MPI_Comm_get_attr(MPI_Comm comm, int comm_keyval, void *attribute_val, int *flag) {
    ENTER;
    struct comm *c = comm_of(comm);
    if (!predefined_attribute(comm_keyval))
        return get_attribute(&c->object, comm_keyval, attribute_val, flag);
    *(int **)attribute_val = predefined_attribute(comm_keyval), *flag = 1;
    return MPI_SUCCESS;
}

API int MPI_Comm_set_attr(MPI_Comm comm, int comm_keyval, void *attribute_val) {
    ENTER;
    return set_attribute(&comm_of(comm)->object, comm_keyval, attribute_val);
}

API int MPI_Comm_delete_attr(MPI_Comm comm, int comm_keyval) {
    ENTER;
    return delete_attribute(&comm_of(comm)->object, comm_keyval);
}

API int MPI_Comm_create_keyval(MPI_Comm_copy_attr_function *copy_fn, MPI_Comm_delete_attr_function *delete_fn, int *comm_keyval, void *extra_state) {
    ENTER;
    return create_keyval(COMM, copy_fn, delete_fn, comm_keyval, extra_state);
}

API int MPI_Comm_free_keyval(int *comm_keyval) {
    ENTER;
    return free_keyval(COMM, comm_keyval);
}

API int MPI_Type_get_attr(MPI_Datatype datatype, int type_keyval, void *attribute_val, int *flag) {
    ENTER;
    return get_attribute(&type_of(datatype)->object, type_keyval, attribute_val, flag);
}

API int MPI_Type_set_attr(MPI_Datatype datatype, int type_keyval, void *attribute_val) {
    ENTER;
    return set_attribute(&type_of(datatype)->object, type_keyval, attribute_val);
}

API int MPI_Type_delete_attr(MPI_Datatype datatype, int type_keyval) {
    ENTER;
    return delete_attribute(&type_of(datatype)->object, type_keyval);
}

API int MPI_Type_create_keyval(MPI_Type_copy_attr_function *copy_fn, MPI_Type_delete_attr_function *delete_fn, int *type_keyval, void *extra_state) {
    ENTER;
    return create_keyval(DATATYPE, copy_fn, delete_fn, type_keyval, extra_state);
}

API int MPI_Type_free_keyval(int *type_keyval) {
    ENTER;
    return free_keyval(DATATYPE, type_keyval);
}

API int MPI_Attr_get(MPI_Comm comm, int keyval, void *attribute_val, int *flag) { return MPI_Comm_get_attr(comm, keyval, attribute_val, flag); }

API int MPI_Attr_put(MPI_Comm comm, int keyval, void *attribute_val) { return MPI_Comm_set_attr(comm, keyval, attribute_val); }

API int MPI_Attr_delete(MPI_Comm comm, int keyval) { return MPI_Comm_delete_attr(comm, keyval); }

API int MPI_Keyval_create(MPI_Copy_function *copy_fn, MPI_Delete_function *delete_fn, int *keyval, void *extra_state) { return MPI_Comm_create_keyval(copy_fn, delete_fn, keyval, extra_state); }

API int MPI_Keyval_free(int *keyval) { return MPI_Comm_free_keyval(keyval); }
