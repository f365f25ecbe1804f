/* Requests to the simulator, and the errors that come of them. */
#include <errno.h>
#include <stdarg.h>

#include "library.h"

enum { WORD = sizeof(long) };

#define NAME(status) #status,
static const char *const names[] = {HPCSIM_DPU_ERRORS(NAME)};
enum { STATUSES = sizeof names / sizeof *names };

static bool attached;

static _Thread_local struct {
    dpu_error_t status;
    char cause[4096];
    bool shown;
} latest;

/* The host's last computing counts too. If it fails without saying why, its latest error is the likely reason. */
static void at_exit(int status, void *unused) {
    MESSAGE(m);
    (void)unused;
    if (status == 0 && attached)
        ask(&m, "exit");
    else if (latest.status != DPU_OK && !latest.shown)
        fprintf(stderr, "hpcsim: the host's latest error was %s: %s\n", name_of(latest.status), latest.cause);
}

static void in_child(void) { attached = false; }

__attribute__((constructor)) static void attach(void) {
    if ((attached = hpcsim_attach())) {
        on_exit(at_exit, NULL);
        pthread_atfork(NULL, NULL, in_child);
    }
}

static void *present(void *memory) {
    if (!memory)
        hpcsim_end_run("there is no memory left for libdpu");
    return memory;
}

void *zeroed(size_t size) { return present(calloc(size ? size : 1, 1)); }

void free_message(struct message *m) { free(m->words); }

void add(struct message *m, long word) {
    if (m->count == m->room)
        m->words = present(realloc(m->words, (m->room = 2 * m->room + 32) * WORD));
    m->words[m->count++] = word;
}

void add_text(struct message *m, const char *text) {
    long size = strlen(text);
    add(m, size);
    for (long at = 0; at < size; at += WORD) {
        long word = 0;
        memcpy(&word, text + at, size - at < WORD ? size - at : WORD);
        add(m, word);
    }
}

long next_word(struct message *m) { return m->words[m->count++]; }

const char *next_text(struct message *m, long *size) {
    *size = next_word(m);
    const char *text = (const char *)(m->words + m->count);
    m->count += (*size + WORD - 1) / WORD;
    return text;
}

/* An answer begins with the name of its status, and the cause of an error. */
dpu_error_t ask(struct message *m, const char *request) {
    if (!attached) {
        fprintf(stderr, "hpcsim: this program was built for simulated DPUs; run it as `hpcsim exec machine.preset=upmem -- %s`\n", program_invocation_name);
        exit(EXIT_FAILURE);
    }
    long *answer = hpcsim_request(request, m->words, m->count), name_size, cause_size;
    free(m->words);
    *m = (struct message){.words = answer};
    const char *name = next_text(m, &name_size), *cause = next_text(m, &cause_size);
    if (name_size == 0)
        return DPU_OK;
    latest.status = DPU_ERR_INTERNAL, latest.shown = false;
    for (int i = 0; i < STATUSES; i++)
        if ((long)strlen(names[i]) == name_size && memcmp(names[i], name, name_size) == 0)
            latest.status = i;
    snprintf(latest.cause, sizeof latest.cause, "%.*s", (int)cause_size, cause);
    return latest.status;
}

dpu_error_t refuse(dpu_error_t status, const char *format, ...) {
    MESSAGE(m);
    char cause[sizeof latest.cause];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    add_text(&m, name_of(status));
    add_text(&m, cause);
    return ask(&m, "refuse");
}

const char *name_of(dpu_error_t status) { return (unsigned)status < STATUSES ? names[status] : names[DPU_ERR_INTERNAL]; }

const char *cause_of(dpu_error_t status) { return status == latest.status ? latest.cause : ""; }

const char *dpu_error_to_string(dpu_error_t status) {
    const char *cause = cause_of(status);
    char *text = zeroed(strlen(name_of(status)) + strlen(cause) + sizeof ": ");
    sprintf(text, "%s%s%s", name_of(status), *cause ? ": " : "", cause);
    latest.shown |= status == latest.status;
    return text;
}

void hpcsim_dpu_complain(const char *file, int line, const char *function, dpu_error_t status) {
    const char *text = dpu_error_to_string(status);
    fflush(stdout);
    fprintf(stderr, "%s:%d(%s): DPU Error (%s)\n", file, line, function, text);
    free((char *)text);
}
