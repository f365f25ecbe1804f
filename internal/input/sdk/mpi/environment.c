/* Starting and ending, and what a rank can ask about its surroundings. */
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>

#include "runtime.h"

int world_size;
static pthread_t main_thread;

/* Only a binary for MPICH has this. */
EXPORTED void hpcsim_hide_absent(void) __attribute__((weak));

void take_over_process(void) {
    prctl(PR_SET_PDEATHSIG, SIGKILL); /* in case a script has started it */
    fflush(stdout);
    setvbuf(stdout, NULL, _IOLBF, 0);
    watch_for_crashes();
}

static int is_open_mpis(struct dl_phdr_info *file, size_t size, void *context) { return (void)size, (void)context, strstr(file->dlpi_name, "/libopen-pal.so") != NULL; }

/* The program's own file does not show this if only one of its libraries, or a script, leads to Open MPI. */
static void refuse_open_mpi(void) {
    static bool checked;
    if (!checked && dl_iterate_phdr(is_open_mpis, NULL))
        end_run("it uses a library for Open MPI, whose binary interface differs from MPICH's; use a build for MPICH, or rebuild it with the wrappers of `hpcsim sdk`");
    checked = true;
}

API int MPI_Init_thread(int *argc, char ***argv, int required, int *provided) {
    (void)argc, (void)argv;
    ENTER_ANY_TIME;
    if (!open_link())
        end_run("this program was built for the simulator; run it as `hpcsim exec -n RANKS -- PROGRAM`, or with the SDK's mpirun");
    if (me->initialised)
        end_run("it called MPI_Init twice");
    refuse_open_mpi();
    if (hpcsim_hide_absent)
        hpcsim_hide_absent(); /* from what was loaded since the start, such as a module of Python */
    if (!sharing_process)
        take_over_process();
    begin_call(CALL_init);
    await_reply();
    me->number = take(), world_size = take(), me->node = take(), computing = take();
    use_virtual_time();
    create_predefined_comms();
    main_thread = pthread_self();
    watch_plain_io();
    me->initialised = true;
    me->thread_level = MIN(required, MPI_THREAD_FUNNELED);
    if (provided)
        *provided = me->thread_level;
    return MPI_SUCCESS;
}

API int MPI_Init(int *argc, char ***argv) { return MPI_Init_thread(argc, argv, MPI_THREAD_SINGLE, NULL); }

API int MPI_Finalize(void) {
    ENTER;
    delete_attributes(&me->self->object);
    delete_attributes(&me->world->object);
    note_plain_io();
    begin_call(CALL_finalize);
    await_reply();
    me->finalised = true;
    return MPI_SUCCESS;
}

API int MPI_Abort(MPI_Comm comm, int errorcode) {
    (void)comm;
    ENTER_ANY_TIME;
    end_run("it called MPI_Abort with the code %d", errorcode);
}

API int MPI_Initialized(int *flag) {
    *flag = me->initialised;
    return MPI_SUCCESS;
}

API int MPI_Finalized(int *flag) {
    *flag = me->finalised;
    return MPI_SUCCESS;
}

API int MPI_Query_thread(int *provided) {
    *provided = me->thread_level;
    return MPI_SUCCESS;
}

API int MPI_Is_thread_main(int *flag) {
    *flag = pthread_equal(main_thread, pthread_self()) != 0;
    return MPI_SUCCESS;
}

API int MPI_Get_version(int *version, int *subversion) {
    *version = MPI_VERSION, *subversion = MPI_SUBVERSION;
    return MPI_SUCCESS;
}

API int MPI_Get_library_version(char *version, int *resultlen) { return get_name("hpcsim, with the binary interface of MPICH", version, resultlen); }

API int MPI_Get_processor_name(char *name, int *resultlen) {
    ENTER;
    *resultlen = sprintf(name, "node%d", me->node);
    return MPI_SUCCESS;
}

API int MPI_Alloc_mem(MPI_Aint size, MPI_Info info, void *baseptr) {
    (void)info;
    ENTER;
    if (size < 0 || !(*(void **)baseptr = malloc(MAX(size, 1))))
        fail(size < 0 ? MPI_ERR_ARG : MPI_ERR_NO_MEM, "there is no memory of %ld bytes", size);
    return MPI_SUCCESS;
}

API int MPI_Free_mem(void *base) {
    free(base);
    return MPI_SUCCESS;
}

API int MPI_Pcontrol(const int level, ...) {
    (void)level;
    return MPI_SUCCESS;
}

API int MPI_Comm_get_parent(MPI_Comm *parent) {
    *parent = MPI_COMM_NULL;
    return MPI_SUCCESS;
}

API int MPI_Get_address(const void *location, MPI_Aint *address) {
    *address = (MPI_Aint)location;
    return MPI_SUCCESS;
}

API int MPI_Address(void *location, MPI_Aint *address) { return MPI_Get_address(location, address); }

API MPI_Aint MPI_Aint_add(MPI_Aint base, MPI_Aint disp) { return base + disp; }

API MPI_Aint MPI_Aint_diff(MPI_Aint addr1, MPI_Aint addr2) { return addr1 - addr2; }
