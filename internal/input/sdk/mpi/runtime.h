/* What the parts of the runtime share. A function whose definition begins with API is declared in mpi.h. */
#ifndef HPCSIM_RUNTIME_H
#define HPCSIM_RUNTIME_H

#include <setjmp.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#pragma GCC visibility push(default)
#include "mpi.h"
#pragma GCC visibility pop

#define API
#define EXPORTED __attribute__((visibility("default")))
#define PER_THREAD _Thread_local __attribute__((tls_model("initial-exec")))
#define LENGTH(array) ((long)(sizeof(array) / sizeof *(array)))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

/* ---- Ranks: host.c, clock.c, environment.c */

enum computing { COMPUTING_MEASURED, COMPUTING_COUNTED, COMPUTING_NONE };

struct rank {
    int number, node;
    bool initialised, finalised;
    int thread_level;
    struct frame *frame; /* of the outermost MPI call under way */

    long now;     /* picoseconds, at the simulator's last reply */
    long pending; /* nanoseconds or blocks of computing that it has not heard of */

    struct object **objects; /* by the index in their handles */
    int object_room, lowest_free;
    struct comm *world, *self;
    struct info *environment;
    struct attribute *attributes;
    struct request *orphans; /* receives that the user has freed before they were complete */
    struct user_errors *user_errors;
    void *send_buffer;
    int send_buffer_size;
    struct object *null_file;

    struct libc_state *libc;
    void **thread_values;
    int thread_key_count;
};

extern struct rank *me;
extern int world_size;
extern enum computing computing;
extern bool sharing_process;

void switch_to_rank(int number);
_Noreturn void end_shared_process(void);
bool is_near_stack_end(const void *address);
void watch_for_crashes(void);
void put_callers(void);
void watch_plain_io(void);
void note_plain_io(void);

void start_clock(void);
void stop_clock(void);
void sample_cpu_clock(void);
void use_virtual_time(void);
long real_clock(int id);
extern PER_THREAD bool is_virtual;
void take_over_process(void);

/* ---- A program that drives devices, from any of its threads: devices.c */

extern bool drives_devices;
extern PER_THREAD int link_holds;

void hold_link(void);
void release_link(void);
long device_time(bool sleeps, long nanoseconds);

/* ---- Talking to the simulator: link.c, mailbox.c */

enum call {
#define CALL(name) CALL_##name,
#include "calls.def"
#undef CALL
};

#define QUESTION(name) void answer_##name(void);
#include "questions.def"
#undef QUESTION

bool open_link(void);
/* A call is a list of numbers and blocks of bytes. It is sent with the next that needs a reply. */
void begin_call(enum call call);
void put(long number);
void *put_bytes(long size);
void put_text(const char *text);
void end_call(void);
void abandon_call(void);
/* Ends the call, and lets other ranks run until its reply is there. That must be taken before the next call. */
void await_reply(void);
void await_turn(void);
void send_calls(void);
long take(void);
const void *take_bytes(long *size);

void open_mailbox(void);
/* They return false and NULL if the message goes by the socket. */
bool post(const void *message, long size);
const void *collect(void);

#define PUT(...) do { const long numbers_[] = {__VA_ARGS__}; for (long i_ = 0; i_ < LENGTH(numbers_); i_++) put(numbers_[i_]); } while (0)

/* ---- Entering a function, and leaving it with an error: errors.c */

struct frame {
    const char *function;
    struct object *subject; /* whose error handler applies */
    bool outermost;
    int error, link_holds;
    sigjmp_buf on_error;
};

bool enter_frame(struct frame *frame, const char *function, bool needs_init);
void leave_frame(struct frame *frame);

/* ENTER stops the clock of computing. If fail is called, the outermost function that entered returns the error. */
#define ENTER_IF(needs_init) \
    struct frame frame_ __attribute__((cleanup(leave_frame))); \
    if (enter_frame(&frame_, __func__, needs_init)) \
        if (sigsetjmp(frame_.on_error, 0)) \
    return frame_.error
#define ENTER ENTER_IF(true)
#define ENTER_ANY_TIME ENTER_IF(false)
/* For a call that returns a request. Further in, a null pointer to one stands for the blocking form. */
#define ENTER_FOR(request) ENTER; check_pointer(request, "the request")

/* The user's callbacks may call MPI themselves. */
#define CALL_BACK(statement) do { struct frame *outer_ = me->frame; me->frame = NULL; start_clock(); statement; stop_clock(); me->frame = outer_; } while (0)

_Noreturn void fail(int error, const char *format, ...) __attribute__((format(printf, 2, 3)));
_Noreturn void end_run(const char *format, ...) __attribute__((format(printf, 1, 2)));
_Noreturn void unsupported(const char *function);
void blame(struct object *subject);
void check_count(long count);
void check_pointer(const void *pointer, const char *name);
void *allocate(long count, size_t size) __attribute__((returns_nonnull));
void *copy_of(const void *items, long count, size_t size) __attribute__((returns_nonnull));
/* Returns a longer array in place of items. */
void *appended(void *items, int *count, const void *more, int added, size_t size);

/* Memory that is freed when its block is left. An error that returns to the user leaks it. */
void free_temporary(void *variable);
#define TEMPORARY(type, name, count) type *name __attribute__((cleanup(free_temporary))) = allocate(count, sizeof(type))

/* ---- Handles: objects.c. The kinds are MPICH's. */

enum kind { COMM = 1, GROUP, DATATYPE, OPEN_FILE, ERRHANDLER, OPERATOR, INFO, WINDOW, KEYVAL, REQUEST = 11 };

struct object {
    int handle;
    int references; /* 0 for a predefined object, which is never freed */
    void (*destroy)(struct object *);
    struct errhandler *errhandler;
};

void *new_object(enum kind kind, size_t size, void (*destroy)(struct object *));
void *object_of(int handle, enum kind kind, int error, const char *noun);
int index_of(int handle);
static inline enum kind kind_of(int handle) { return handle >> 26 & 0xf; }
void *retain(void *object);
void release(void *object);
void copy_name(char *name, const char *from);
int get_name(const char *from, char *name, int *length);

struct errhandler {
    struct object object;
    MPI_Handler_function *function;
    bool takes_integers; /* even for a file, as in Fortran */
};

struct errhandler *errhandler_of(MPI_Errhandler handle);
int set_errhandler(struct object *subject, MPI_Errhandler handle);
int get_errhandler(struct object *subject, MPI_Errhandler *handle);
int call_errhandler(struct object *subject, int error);
int last_used_error(void);

/* ---- Datatypes: datatype.c, packing.c */

/* A run is some elements of another type. */
struct run {
    MPI_Aint displacement;
    long length;
    struct type *type;
};

/* A derived type repeats its runs at a stride. */
struct type {
    struct object object;
    long size, elements;
    MPI_Aint lower, upper, true_lower, true_upper;
    bool fixed_lower, fixed_upper; /* by a marker or by resizing */
    bool dense;                    /* its bytes follow each other from true_lower on */
    bool committed;
    int alignment;
    struct type *basic; /* the one predefined type that it consists of, or NULL */
    int family;         /* of a predefined type, for arithmetic */

    struct run *runs;
    long run_count, repeats;
    MPI_Aint stride;

    int combiner, integer_count, address_count, type_count;
    int *integers;
    MPI_Aint *addresses;
    struct type **types;
    char name[MPI_MAX_OBJECT_NAME];
};

enum family { OTHER, SIGNED, UNSIGNED, BYTES, LOGICAL, REAL, QUAD, COMPLEX, QUAD_COMPLEX, PAIR };

struct type *predefined_type(MPI_Datatype handle);
struct type *type_of(MPI_Datatype handle);
struct type *committed_type(MPI_Datatype handle);
void lay_out(struct type *type);
struct type *new_type(long run_count);
struct type *resized(struct type *inner, MPI_Aint lower, MPI_Aint extent);
void note_integers(struct type *type, const int *integers, int count);
void note_type(struct type *type, struct type *inner);
int finish_type(struct type *type, int combiner, MPI_Datatype *handle);
static inline MPI_Aint extent_of(const struct type *type) { return type->upper - type->lower; }

/* A buffer is some elements of a type at an address. */
struct buffer {
    void *address;
    long count;
    struct type *type;
};

struct buffer buffer_of(const void *address, long count, MPI_Datatype type);
static inline long size_of(struct buffer b) { return b.count * b.type->size; }
static inline struct buffer part_of(struct buffer b, long first, long count) {
    return (struct buffer){(void *)((MPI_Aint)b.address + first * extent_of(b.type)), count, b.type};
}

/* Visits the stretches of bytes in their order, until the visitor returns false. */
typedef bool visitor(void *context, MPI_Aint address, long size);
bool walk(struct buffer b, visitor *visit, void *context);
void pack(struct buffer from, void *to);
void unpack(const void *from, long size, struct buffer to);
void put_buffer(struct buffer b);

/* ---- Operators: operators.c */

struct operator {
    struct object object;
    MPI_User_function *function; /* NULL if it is predefined */
    bool commutative;
};

struct operator *operator_for(MPI_Op handle, struct type *type);
/* Sets the packed elements of later to those of earlier combined with them. */
void combine_packed(struct operator *op, struct type *type, long count, const void *earlier, void *later);
bool predefined_applies(MPI_Op op, const struct type *basic);
void apply_predefined(MPI_Op op, const struct type *basic, long count, const void *earlier, void *later);

/* ---- Groups and communicators: groups.c, comms.c, topologies.c */

struct group {
    struct object object;
    int size, rank;
    int *members; /* their ranks in the world; NULL if those are 0, 1, 2 and so on */
};

struct group *group_of(MPI_Group handle);
struct group *new_group(int size, int *members);
struct group *joined_groups(struct group *first, struct group *second);
struct group *filtered_group(struct group *g, struct group *other, bool wanted);
static inline int member(const struct group *g, int rank) { return g->members ? g->members[rank] : rank; }
int compare_groups(struct group *a, struct group *b);

struct comm {
    struct object object;
    long id; /* of the simulator's communicator, which holds both groups of an intercommunicator */
    int rank, size;
    struct group *group; /* NULL until someone asks */

    struct group *remote; /* NULL unless it is an intercommunicator */
    int local_start, remote_start;

    struct topology *topology;
    char name[MPI_MAX_OBJECT_NAME];
};

void create_predefined_comms(void);
struct comm *comm_of(MPI_Comm handle);
struct comm *intracomm_of(MPI_Comm handle);
struct comm *new_comm(struct comm *parent, long id, int rank, int size);
struct comm *comm_of_group(struct comm *parent, struct group *group);
struct comm *split(struct comm *parent, int colour, long key);
struct comm *duplicate(struct comm *parent);
struct comm *split_intercomm(struct comm *parent, int colour, int key);
struct group *group_in(struct comm *comm);
MPI_Comm handle_of(struct comm *comm);
static inline int peers_of(const struct comm *c) { return c->remote ? c->remote->size : c->size; }

struct topology {
    int references, kind;
    int dimensions, *dims, *periods; /* of a grid */
    int nodes, *index, *edges;       /* of a graph */
    bool weighted;
    int in, out, *sources, *destinations, *source_weights, *destination_weights;
};

void release_topology(struct topology *topology);
struct topology *topology_of(struct comm *comm, int kind);
struct topology *new_topology(int kind, int in, int out);
/* Returns a communicator of the first ranks of another, with a topology, or NULL for the other ranks. */
struct comm *with_topology(struct comm *parent, int size, struct topology *topology, bool symmetric);
/* Returns which block of a neighbourhood collective is the i-th to be sent. */
int sending_order(const struct topology *topology, int i);

/* ---- Attributes and hints: attributes.c, info.c */

void copy_attributes(struct object *from, struct object *to);
void delete_attributes(struct object *owner);
int create_keyval(enum kind kind, MPI_Copy_function *copy, MPI_Delete_function *delete, int *handle, void *extra);
int free_keyval(enum kind kind, int *handle);
int set_attribute(struct object *owner, int keyval, void *value);
int get_attribute(struct object *owner, int keyval, void *value, int *found);
int delete_attribute(struct object *owner, int keyval);

struct info *info_of(MPI_Info handle); /* NULL for MPI_INFO_NULL */
struct info *copy_info(struct info *from);
void merge_info(struct info *into, struct info *from);
const char *hint(struct info *info, const char *key);
void set_hint(struct info *info, const char *key, const char *value);

/* ---- Requests: requests.c */

struct request {
    struct object object;
    struct comm *comm;
    bool active;   /* started, and not yet handed back to the user */
    bool complete; /* the simulator has no more to do with it */
    MPI_Status status;
    char *problem; /* explains status.MPI_ERROR */
    struct request *next_orphan;

    /* deliver takes the operation's result from the reply. The default unpacks one block into each target. */
    void (*deliver)(struct request *);
    struct buffer *targets, only_target;
    long target_count;
    struct operator *op;

    /* A persistent request can start itself again. */
    void (*start)(struct request *);
    struct buffer source;
    int peer, tag, mode;

    MPI_Grequest_query_function *query;
    MPI_Grequest_free_function *free;
    MPI_Grequest_cancel_function *cancel;
    void *extra;
};

/* For a function of a generalised request, whose error becomes that of the call. */
#define CALL_USERS(call) do { int error_; CALL_BACK(error_ = call); if (error_ != MPI_SUCCESS) fail(error_, "a function of a generalised request returned %d", error_); } while (0)

struct request *new_request(struct comm *comm);
struct request *request_of(MPI_Request handle);
void add_target(struct request *r, long room, struct buffer target);
void deliver_to(struct request *r, struct buffer target);
/* Puts the request in a call that starts it. */
void put_request(struct request *r);

enum waiting { FOR_ALL, FOR_ANY, NOT_AT_ALL };

/* Takes the results of those that are complete, once as many are as it waits for. An item may be NULL. */
void await_requests(struct request *const *requests, long count, enum waiting how);
/* Gives the status of a complete request, and frees it unless it is persistent. Returns its error. */
int retire(struct request *r, MPI_Request *handle, MPI_Status *status);
/* Fails if a request that was just retired had an error. */
int check_outcome(int error);
void disown(struct request *r);
/* Waits for a request that the user has not seen, and frees it. */
int finish(struct request *r, MPI_Status *status);
/* Hands a request to the user, or if there is nowhere to put it finishes it. */
int hand_over(struct request *r, MPI_Request *handle);
void set_status_bytes(MPI_Status *status, long bytes);
long status_bytes(const MPI_Status *status);
MPI_Status empty_status(void);

#endif
