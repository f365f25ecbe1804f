/* Many ranks in one process. Each has its own copy of the stack, and of the program's global variables. */
#undef _FORTIFY_SOURCE /* which forbids a jump to another stack */
#include <dlfcn.h>
#include <fenv.h>
#include <link.h>
#include <stdio.h>
#include <ucontext.h>
#include <unistd.h>

#include "libc.h"
#include "stack.h"

static struct rank only_rank;
struct rank *me = &only_rank;
bool sharing_process;

struct exit_handler {
    void (*function)(void *);
    void *argument;
    struct exit_handler *next;
};

struct guest {
    struct rank rank;
    jmp_buf *resume; /* NULL until it has started */
    const char *lowest;
    struct stowed stack;
    fenv_t arithmetic;
    struct exit_handler *exit_handlers;
    char *variables;
};

typedef int main_function(int, char **, char **);
typedef void constructor(int, char **, char **);

static struct {
    main_function *main;
    int argc;
    char **argv;
    constructor **constructors;
    void (**destructors)(void);
    long constructor_count, destructor_count;
    char *start, *end;
    fenv_t first_arithmetic;
} program;

static struct guest **guests;

static struct guest *current(void) { return me == &only_rank ? NULL : (struct guest *)me; }

static void read_dynamic_section(const ElfW(Dyn) * entry, ElfW(Addr) base) {
    for (; entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_INIT_ARRAY)
            program.constructors = (constructor **)(base + entry->d_un.d_ptr);
        else if (entry->d_tag == DT_INIT_ARRAYSZ)
            program.constructor_count = entry->d_un.d_val / sizeof(void *);
        else if (entry->d_tag == DT_FINI_ARRAY)
            program.destructors = (void (**)(void))(base + entry->d_un.d_ptr);
        else if (entry->d_tag == DT_FINI_ARRAYSZ)
            program.destructor_count = entry->d_un.d_val / sizeof(void *);
    }
}

/* The first object that the loader lists is the program. Its globals are what stays writable. */
static int read_program(struct dl_phdr_info *info, size_t size, void *data) {
    (void)size, (void)data;
    char *writable = NULL, *read_only_end = NULL;
    for (int i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *header = &info->dlpi_phdr[i];
        char *start = (char *)(info->dlpi_addr + header->p_vaddr), *end = start + header->p_memsz;
        if (header->p_type == PT_DYNAMIC)
            read_dynamic_section((const ElfW(Dyn) *)start, info->dlpi_addr);
        else if (header->p_type == PT_TLS)
            keep_apart(info->dlpi_tls_data, header->p_memsz);
        else if (header->p_type == PT_GNU_RELRO)
            read_only_end = end;
        else if (header->p_type == PT_LOAD) {
            program.start = program.start ? program.start : start;
            program.end = end;
            writable = header->p_flags & PF_W && !writable ? start : writable;
        }
    }
    writable = MAX(writable, read_only_end);
    keep_apart(writable, program.end - writable);
    return 1;
}

static _Noreturn void end_rank(int status) {
    struct guest *g = current();
    while (g->exit_handlers) {
        struct exit_handler handler = *g->exit_handlers;
        free(g->exit_handlers);
        g->exit_handlers = handler.next;
        handler.function(handler.argument);
    }
    for (long i = program.destructor_count - 1; i >= 0; i--)
        program.destructors[i]();
    fflush(stdout);
    stop_clock();
    begin_call(CALL_exit);
    put(status & 0xff);
    for (send_calls();;)
        await_turn();
}

static void run_rank(void) {
    take();
    me->now = take();
    char **argv = allocate(program.argc + 1, sizeof *argv);
    for (int i = 0; i < program.argc; i++)
        argv[i] = strdup(program.argv[i]);
    for (long i = 0; i < program.constructor_count; i++)
        program.constructors[i](program.argc, argv, environ);
    end_rank(program.main(program.argc, argv, environ));
}

static struct guest *new_guest(int number) {
    struct guest *g = allocate(1, sizeof *g);
    g->rank.number = number, g->arithmetic = program.first_arithmetic;
    g->variables = fresh_variables();
    return g;
}

/* Runs on the process's own stack, since it replaces that of the ranks. */
static _Noreturn void enter_rank(int number) {
    struct guest *from = current(), *to = guests[number] ? guests[number] : (guests[number] = new_guest(number));
    if (from) {
        save_variables(from->variables);
        stow_stack(&from->stack, from->lowest);
        fegetenv(&from->arithmetic);
        save_libc_state();
    }
    me = &to->rank;
    restore_variables(to->variables);
    restore_libc_state();
    fesetenv(&to->arithmetic);
    if (to->resume) {
        restore_stack(&to->stack);
        _longjmp(*to->resume, 1);
    }
    static ucontext_t start;
    getcontext(&start);
    start.uc_stack = fresh_stack();
    makecontext(&start, run_rank, 0);
    setcontext(&start);
    abort();
}

static jmp_buf between_ranks;
static int next_rank;

/* All that its caller needs lies above its frame. */
static __attribute__((noinline)) _Noreturn void leave_rank(jmp_buf *resume) {
    current()->resume = resume, current()->lowest = __builtin_frame_address(0);
    _longjmp(between_ranks, 1);
}

void switch_to_rank(int number) {
    jmp_buf resume;
    if (!sharing_process || (current() && number == me->number))
        return;
    next_rank = number;
    if (!current()) {
        _setjmp(between_ranks);
        enter_rank(next_rank);
    } else if (!_setjmp(resume)) {
        leave_rank(&resume);
    }
}

_Noreturn void end_shared_process(void) {
    fflush(NULL);
    _exit(0);
}

static _Noreturn void host_ranks(int ranks) {
    sharing_process = true;
    create_stack(atol(getenv("HPCSIM_STACK")));
    unsetenv("HPCSIM_RANKS"); /* the program's own children are not hosts */
    dl_iterate_phdr(read_program, NULL);
    note_first_values();
    guests = allocate(ranks, sizeof *guests);
    fegetenv(&program.first_arithmetic);
    setvbuf(stdout, NULL, _IOLBF, 0);
    watch_for_crashes();
    for (;;)
        await_turn();
}

/* The C library starts a program here, after the libraries' constructors and before the program's own. */
EXPORTED int __libc_start_main(main_function *main, int argc, char **argv, void (*init)(void), void (*fini)(void), void (*loader_fini)(void), void *stack_end) {
    const char *ranks = getenv("HPCSIM_RANKS");
    if (!ranks || !open_link())
        return ORIGINAL(__libc_start_main)(main, argc, argv, init, fini, loader_fini, stack_end);
    program.main = main, program.argc = argc, program.argv = argv;
    host_ranks(atoi(ranks));
}

EXPORTED int __cxa_atexit(void (*function)(void *), void *argument, void *owner) {
    /* What a shared library registers belongs to the process. */
    if (!current() || (owner && ((char *)owner < program.start || (char *)owner >= program.end)))
        return ORIGINAL(__cxa_atexit)(function, argument, owner);
    struct exit_handler handler = {function, argument, current()->exit_handlers};
    current()->exit_handlers = copy_of(&handler, 1, sizeof handler);
    return 0;
}

EXPORTED void exit(int status) {
    if (current())
        end_rank(status);
    ORIGINAL(exit)(status);
    __builtin_unreachable();
}
