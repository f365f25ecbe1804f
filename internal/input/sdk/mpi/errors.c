/* Entering a function, and what becomes of an error. */
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "runtime.h"

bool enter_frame(struct frame *frame, const char *function, bool needs_init) {
    if (drives_devices)
        hold_link(), frame->link_holds = link_holds;
    if (!(frame->outermost = !me->frame))
        return false;
    stop_clock();
    frame->function = function, frame->subject = NULL;
    me->frame = frame;
    if (needs_init && (!me->initialised || me->finalised))
        end_run("it called %s %s", function, me->initialised ? "after MPI_Finalize" : "before MPI_Init");
    return true;
}

void leave_frame(struct frame *frame) {
    if (frame->outermost) {
        me->frame = NULL;
        start_clock();
    }
    if (drives_devices) {
        link_holds = frame->link_holds; /* an error skips the inner frames */
        release_link();
    }
}

void blame(struct object *subject) {
    if (me->frame && !me->frame->subject)
        me->frame->subject = subject;
}

_Noreturn void end_run(const char *format, ...) {
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    fflush(stdout);
    if (!open_link()) {
        fprintf(stderr, "hpcsim: %s\n", text);
        _exit(1);
    }
    abandon_call();
    begin_call(CALL_fail);
    put_text(text);
    put_callers();
    for (send_calls();;)
        await_turn();
}

_Noreturn void unsupported(const char *function) { fail(MPI_ERR_UNSUPPORTED_OPERATION, "hpcsim does not support %s", function); }

static struct errhandler predefined[] = {{.object.handle = MPI_ERRORS_ARE_FATAL}, {.object.handle = MPI_ERRORS_RETURN}, {.object.handle = MPI_ERRORS_ABORT}};

/* Returns if the subject's handler does. A file's handler gets a pointer to the file, and others one to the handle. */
static int raise_error(struct object *subject, int error, const char *text) {
    struct errhandler *handler = subject ? subject->errhandler : NULL;
    if (!handler || (!handler->function && handler->object.handle != MPI_ERRORS_RETURN))
        end_run("%s failed: %s", me->frame->function, text);
    struct object *file = subject == me->null_file ? NULL : subject;
    int handle = file ? subject->handle : 0;
    if (handler->function)
        CALL_BACK(handler->function(kind_of(subject->handle) == OPEN_FILE && !handler->takes_integers ? (int *)&file : &handle, &error));
    return error;
}

_Noreturn void fail(int error, const char *format, ...) {
    char text[MPI_MAX_ERROR_STRING];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    struct frame *frame = me->frame;
    if (!frame)
        end_run("%s", text);
    abandon_call();
    frame->error = raise_error(frame->subject ? frame->subject : (struct object *)me->world, error, text);
    siglongjmp(frame->on_error, 1);
}

void check_count(long count) {
    if (count < 0)
        fail(MPI_ERR_COUNT, "a count is %ld", count);
}

void check_pointer(const void *pointer, const char *name) {
    if (!pointer)
        fail(MPI_ERR_ARG, "the pointer to %s is null", name);
}

struct errhandler *errhandler_of(MPI_Errhandler handle) {
    for (long i = 0; i < LENGTH(predefined); i++)
        if (predefined[i].object.handle == handle)
            return &predefined[i];
    return object_of(handle, ERRHANDLER, MPI_ERR_ARG, "error handler");
}

int set_errhandler(struct object *subject, MPI_Errhandler handle) {
    struct errhandler *old = subject->errhandler;
    subject->errhandler = retain(errhandler_of(handle));
    release(old);
    return MPI_SUCCESS;
}

int get_errhandler(struct object *subject, MPI_Errhandler *handle) {
    *handle = subject->errhandler ? ((struct object *)retain(subject->errhandler))->handle : MPI_ERRORS_ARE_FATAL;
    return MPI_SUCCESS;
}

int call_errhandler(struct object *subject, int error) {
    raise_error(subject, error, "the program called the error handler");
    return MPI_SUCCESS;
}

API int MPI_Comm_create_errhandler(MPI_Comm_errhandler_function *function, MPI_Errhandler *errhandler) {
    ENTER;
    struct errhandler *handler = new_object(ERRHANDLER, sizeof *handler, NULL);
    handler->function = function;
    *errhandler = handler->object.handle;
    return MPI_SUCCESS;
}

API int MPI_Comm_set_errhandler(MPI_Comm comm, MPI_Errhandler errhandler) {
    ENTER;
    return set_errhandler(&comm_of(comm)->object, errhandler);
}

API int MPI_Comm_get_errhandler(MPI_Comm comm, MPI_Errhandler *errhandler) {
    ENTER;
    return get_errhandler(&comm_of(comm)->object, errhandler);
}

API int MPI_Comm_call_errhandler(MPI_Comm comm, int errorcode) {
    ENTER;
    return call_errhandler(&comm_of(comm)->object, errorcode);
}

API int MPI_Errhandler_free(MPI_Errhandler *errhandler) {
    ENTER_ANY_TIME;
    release(errhandler_of(*errhandler));
    *errhandler = MPI_ERRHANDLER_NULL;
    return MPI_SUCCESS;
}

API int MPI_Errhandler_create(MPI_Handler_function *function, MPI_Errhandler *errhandler) { return MPI_Comm_create_errhandler(function, errhandler); }

API int MPI_Errhandler_set(MPI_Comm comm, MPI_Errhandler errhandler) { return MPI_Comm_set_errhandler(comm, errhandler); }

API int MPI_Errhandler_get(MPI_Comm comm, MPI_Errhandler *errhandler) { return MPI_Comm_get_errhandler(comm, errhandler); }
