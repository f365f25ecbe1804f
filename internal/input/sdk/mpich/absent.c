/* The stand-ins for the functions in absent.txt let a binary load. One that refers to such a function only weakly, as
 * mpi4py does, can do without it, and must not take the stand-in for the real thing. */
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#define ABSENT EXPORTED __attribute__((section("stand_ins")))

extern const char __start_stand_ins[] __attribute__((visibility("hidden"))), __stop_stand_ins[] __attribute__((visibility("hidden")));

/* The loader makes the addresses in this table absolute on some systems only. */
static const void *table_at(const struct dl_phdr_info *file, ElfW(Addr) address) { return (void *)(address < file->dlpi_addr ? address + file->dlpi_addr : address); }

static void clear_weak_references(const struct dl_phdr_info *file, const ElfW(Dyn) *entry) {
    const Elf64_Rela *relocations = NULL;
    const Elf64_Sym *symbols = NULL;
    size_t count = 0, page = getpagesize();
    for (; entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_RELA)
            relocations = table_at(file, entry->d_un.d_ptr);
        else if (entry->d_tag == DT_SYMTAB)
            symbols = table_at(file, entry->d_un.d_ptr);
        else if (entry->d_tag == DT_RELASZ)
            count = entry->d_un.d_val / sizeof *relocations;
    }
    for (size_t i = 0; relocations && symbols && i < count; i++) {
        const Elf64_Sym *symbol = &symbols[ELF64_R_SYM(relocations[i].r_info)];
        const char **slot = (const char **)(file->dlpi_addr + relocations[i].r_offset);
        bool is_weak = ELF64_ST_BIND(symbol->st_info) == STB_WEAK && symbol->st_shndx == SHN_UNDEF;
        if (is_weak && *slot >= __start_stand_ins && *slot < __stop_stand_ins && mprotect((void *)((size_t)slot / page * page), page, PROT_READ | PROT_WRITE) == 0)
            *slot = NULL;
    }
}

static int hide_from(struct dl_phdr_info *file, size_t size, void *context) {
    (void)size, (void)context;
    for (int i = 0; i < file->dlpi_phnum; i++)
        if (file->dlpi_phdr[i].p_type == PT_DYNAMIC)
            clear_weak_references(file, (const ElfW(Dyn) *)(file->dlpi_addr + file->dlpi_phdr[i].p_vaddr));
    return 0;
}

EXPORTED __attribute__((constructor)) void hpcsim_hide_absent(void) { dl_iterate_phdr(hide_from, NULL); }
