/* A plugin for qemu-user that counts each guest thread's instructions and system calls.
 *
 * The counts are kept in the file that COUNTS_FILE names. The guest maps the same file (see guest.py), so
 * it can read them at any moment. Each thread adds to its own row alone, so no count is lost to a race. */

#define _GNU_SOURCE
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* Debian ships no qemu-plugin.h, so the part of the interface that is used is declared here. */
typedef uint64_t plugin_id;
struct block;
size_t qemu_plugin_tb_n_insns(const struct block *);
void qemu_plugin_register_vcpu_tb_trans_cb(plugin_id, void (*)(plugin_id, struct block *));
void qemu_plugin_register_vcpu_tb_exec_cb(struct block *, void (*)(unsigned, void *), int flags, void *);
void qemu_plugin_register_vcpu_syscall_cb(plugin_id, void (*)(plugin_id, unsigned, int64_t));
enum { READS_NO_REGISTERS = 0 };

int qemu_plugin_version = 1; /* That of qemu 7.2, as in Debian 12. */

enum { MAX_THREADS = 64 };

static struct {
    uint64_t instructions[MAX_THREADS];
    uint64_t system_calls[MAX_THREADS];
    uint64_t thread_ids[MAX_THREADS];
} *counts;

static void on_execute(unsigned thread, void *length) {
    counts->instructions[thread % MAX_THREADS] += (uintptr_t)length;
}

static void on_translate(plugin_id id, struct block *block) {
    void *length = (void *)qemu_plugin_tb_n_insns(block);
    qemu_plugin_register_vcpu_tb_exec_cb(block, on_execute, READS_NO_REGISTERS, length);
}

static void on_system_call(plugin_id id, unsigned thread, int64_t number) {
    counts->system_calls[thread % MAX_THREADS]++;
    counts->thread_ids[thread % MAX_THREADS] = gettid();
}

int qemu_plugin_install(plugin_id id, const void *info, int argc, char **argv) {
    const char *path = getenv("COUNTS_FILE");
    int file = path ? open(path, O_RDWR | O_CREAT | O_TRUNC, 0600) : -1;
    if (file < 0 || ftruncate(file, sizeof *counts) < 0) {
        perror("cannot create COUNTS_FILE");
        return 1;
    }
    counts = mmap(NULL, sizeof *counts, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (counts == MAP_FAILED) {
        perror("cannot map COUNTS_FILE");
        return 1;
    }
    close(file);
    qemu_plugin_register_vcpu_tb_trans_cb(id, on_translate);
    qemu_plugin_register_vcpu_syscall_cb(id, on_system_call);
    return 0;
}
