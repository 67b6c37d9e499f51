/* Changes what a loaded library calls, in the table of the functions that it imports. */
#include "platform/platform.h"

#include <dlfcn.h>
#include <link.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* ELF gives addresses as integers. NOLINTBEGIN(performance-no-int-to-ptr) */

/* 0 if there is none. The loader has made those that are addresses absolute. */
static uintptr_t dynamic_entry(const struct link_map *map, int tag) {
    for (const Elf64_Dyn *entry = map->l_ld; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

static void import_replace(void *library, const char *name, library_function replacement) {
    const struct link_map *map = NULL;
    if (dlinfo(library, RTLD_DI_LINKMAP, (void *)&map) != 0)
        return;
    const Elf64_Rela *imports = (const Elf64_Rela *)dynamic_entry(map, DT_JMPREL);
    const Elf64_Sym *symbols = (const Elf64_Sym *)dynamic_entry(map, DT_SYMTAB);
    const char *names = (const char *)dynamic_entry(map, DT_STRTAB);
    const size_t count = dynamic_entry(map, DT_PLTRELSZ) / sizeof *imports;
    const uintptr_t page = (uintptr_t)getpagesize();
    for (size_t i = 0; imports && symbols && names && i < count; i++) {
        const uintptr_t slot = map->l_addr + imports[i].r_offset;
        if (strcmp(names + symbols[ELF64_R_SYM(imports[i].r_info)].st_name, name) == 0 &&
            mprotect((void *)(slot - slot % page), page, PROT_READ | PROT_WRITE) == 0)
            *(library_function *)slot = replacement;
    }
}

/* NOLINTEND(performance-no-int-to-ptr) */

static sighandler_t signal_denied(int number, sighandler_t handler) {
    (void)number, (void)handler;
    return SIG_DFL;
}

void library_deny_signals(void *library) {
    import_replace(library, "signal", (library_function)signal_denied);
}
