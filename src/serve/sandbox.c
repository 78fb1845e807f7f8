#include "serve/sandbox.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <linux/landlock.h>
#include <seccomp.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/paths.h"

enum { LISTING_LIMIT = 1 << 20, MOST_OPEN_FILES = 128, LARGEST_FILE = 64 << 20, CPU_S = 10, NICENESS = 5 };

#ifdef __SANITIZE_ADDRESS__ /* whose shadow memory is far past any limit */
#define MEMORY_LIMIT RLIM_INFINITY
#else
#define MEMORY_LIMIT ((rlim_t)1 << 30)
#endif

/* Debian 12's headers stop at Landlock's second version; the kernel's interface is described in landlock(7). */
typedef struct {
    uint64_t handled_access_fs, handled_access_net, scoped;
} RulesetAttributes;
enum { ABI_WITH_SCOPES = 6, SCOPE_SOCKETS_AND_SIGNALS = 3 };

/* Every right over files that this version of Landlock can withhold. */
static uint64_t all_file_rights(long abi)
{
    static const int rights_in_version[] = {0, 13, 14, 15, 15, 16};
    return (UINT64_C(1) << rights_in_version[abi < 5 ? abi : 5]) - 1;
}

/* Lets the sandbox read a file, or all beneath a folder. What is not there is skipped. */
static void allow(const Sandbox *sandbox, const char *path, uint64_t more_rights)
{
    int descriptor = path ? open(path, O_PATH | O_CLOEXEC) : -1;
    struct stat status;
    if (descriptor < 0)
        return;
    if (fstat(descriptor, &status) == 0 && S_ISDIR(status.st_mode))
        more_rights |= LANDLOCK_ACCESS_FS_READ_DIR;
    struct landlock_path_beneath_attr rule = {LANDLOCK_ACCESS_FS_READ_FILE | more_rights, descriptor};
    syscall(SYS_landlock_add_rule, sandbox->ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
    close(descriptor);
}

static int find_loader(struct dl_phdr_info *library, size_t size, void *result)
{
    (void)size;
    *(const char **)result = library->dlpi_name;
    return library->dlpi_addr == getauxval(AT_BASE);
}

/* What the dynamic loader prints of the libraries that a program or library needs, as for ldd. */
static char *library_listing(Arena *arena, const char *loader, const char *path)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return nullptr;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    const char *words[] = {loader, "--list", path, nullptr};
    pid_t pid;
    bool started = posix_spawn(&pid, loader, &actions, nullptr, (char **)words, (char *[]){nullptr}) == 0;
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    Text listing = {};
    text_read(arena, ends[0], LISTING_LIMIT, &listing);
    close(ends[0]);
    if (started)
        waitpid(pid, nullptr, 0);
    return (char *)listing.bytes;
}

static void allow_with_libraries(Arena *arena, const Sandbox *sandbox, const char *loader, const char *path)
{
    char resolved[PATH_MAX];
    if (!realpath(path, resolved))
        return;
    allow(sandbox, resolved, LANDLOCK_ACCESS_FS_EXECUTE);
    char *rest = library_listing(arena, loader, resolved);
    for (char *line; (line = strsep(&rest, "\n"));) { /* "\tlibm.so.6 => /lib/libm.so.6 (0x...)" */
        char *start = strstr(line, "=> /"), *end = strrchr(line, '(');
        if (start && end > start)
            allow(sandbox, arena_strndup(arena, start + 3, (size_t)(end - start) - 4), 0);
    }
}

static void allow_tools(Arena *arena, const Sandbox *sandbox)
{
    const char *programs[] = {sandbox->verifier, GRIDPROOF_CLANG, GRIDPROOF_GLSLANG, GRIDPROOF_Z3_LIBRARY};
    const char *loader = nullptr;
    dl_iterate_phdr(find_loader, (void *)&loader);
    allow(sandbox, loader, LANDLOCK_ACCESS_FS_EXECUTE);
    allow(sandbox, "/etc/ld.so.cache", 0);
    allow(sandbox, "/dev/null", LANDLOCK_ACCESS_FS_WRITE_FILE);
    for (size_t i = 0; i < COUNT_OF(programs); i++)
        allow_with_libraries(arena, sandbox, loader, programs[i]);
    allow(sandbox, arena_printf(arena, "%s/clang/%d/include", GRIDPROOF_LLVM_LIBDIR, GRIDPROOF_LLVM_MAJOR), 0);
    allow(sandbox, paths_data(arena, "headers"), 0);
    allow(sandbox, "/usr/include", 0); /* the C and C++ libraries' headers, which CUDA source includes */
    allow(sandbox, "/usr/lib/gcc", 0); /* where Clang looks to find the C++ ones */
    for (char *rest = arena_strdup(arena, GRIDPROOF_CLANG_CONFIGURED_PATHS); rest;)
        allow(sandbox, strsep(&rest, ":"), 0);
}

/* Sockets, other processes, and the changes to files that Landlock does not govern. */
static scmp_filter_ctx build_filter(void)
{
    /* clang-format off */
    static const char *const refused[] = {
        "socket", "connect", "bind", "listen", "io_uring_setup", "ptrace", "process_vm_readv", "process_vm_writev",
        "pidfd_getfd", "truncate", "chmod", "fchmod", "fchmodat", "fchmodat2", "chown", "fchown", "lchown", "fchownat",
        "utime", "utimes", "utimensat", "futimesat", "setxattr", "lsetxattr", "fsetxattr", "removexattr",
        "lremovexattr", "fremovexattr", "mount", "unshare", "setns", "bpf", "keyctl", "add_key", "request_key",
        "shmget", "shmat", "msgget", "semget", "mq_open", "perf_event_open", "userfaultfd", "init_module",
        "finit_module", "kexec_load", "reboot",
    };
    /* clang-format on */
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    /* The verifier talks to its workers over a connected pair, which cannot be pointed anywhere else. */
    bool complete = filter && seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(socketpair), 1,
                                               SCMP_A1(SCMP_CMP_NE, SOCK_STREAM | SOCK_CLOEXEC, 0)) == 0;
    for (size_t i = 0; i < COUNT_OF(refused) && complete; i++) {
        int call = seccomp_syscall_resolve_name(refused[i]);
        complete = call < 0 || seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), call, 0) == 0;
    }
    return complete ? filter : nullptr;
}

const char *sandbox_create(Arena *arena, Sandbox *sandbox)
{
    long abi = syscall(SYS_landlock_create_ruleset, nullptr, 0, LANDLOCK_CREATE_RULESET_VERSION);
    if (abi < 1)
        return arena_printf(arena, "this system has no Landlock (%s), which needs Linux 5.13 or later",
                            strerror(errno));
    RulesetAttributes attributes = {all_file_rights(abi), 0, abi >= ABI_WITH_SCOPES ? SCOPE_SOCKETS_AND_SIGNALS : 0};
    *sandbox = (Sandbox){.verifier = arena_printf(arena, "%s/gridproof", paths_program_folder(arena)),
                         .ruleset = (int)syscall(SYS_landlock_create_ruleset, &attributes, sizeof attributes, 0)};
    if (sandbox->ruleset < 0)
        return arena_printf(arena, "Landlock refuses a ruleset: %s", strerror(errno));
    allow_tools(arena, sandbox);
    sandbox->filter = build_filter();
    return sandbox->filter ? nullptr : "libseccomp cannot build the filter of system calls";
}

void sandbox_free(Sandbox *sandbox)
{
    if (sandbox->filter)
        seccomp_release(sandbox->filter);
    if (sandbox->ruleset > 0)
        close(sandbox->ruleset);
}

static bool limit(int resource, rlim_t most)
{
    struct rlimit now;
    getrlimit(resource, &now);
    most = most < now.rlim_max ? most : now.rlim_max;
    return setrlimit(resource, &(struct rlimit){most, most}) == 0;
}

/* In the child. Any step that fails leaves the verifier unstarted. */
static bool confine(const Sandbox *sandbox, pid_t parent, int input, int output)
{
    int nowhere = open("/dev/null", O_WRONLY);
    if (dup2(input, STDIN_FILENO) < 0 || dup2(output, STDOUT_FILENO) < 0 || dup2(nowhere, STDERR_FILENO) < 0)
        return false;
    setpriority(PRIO_PROCESS, 0, NICENESS); /* so that the server answers while checks keep every processor busy */
    signal(SIGPIPE, SIG_DFL);
    return setsid() >= 0 && prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent && chdir("/") == 0 &&
           limit(RLIMIT_CPU, CPU_S) && limit(RLIMIT_DATA, MEMORY_LIMIT) && limit(RLIMIT_FSIZE, LARGEST_FILE) &&
           limit(RLIMIT_CORE, 0) && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           syscall(SYS_landlock_restrict_self, sandbox->ruleset, 0) == 0 && seccomp_load(sandbox->filter) == 0 &&
           close_range(STDERR_FILENO + 1, ~0U, 0) == 0 && limit(RLIMIT_NOFILE, MOST_OPEN_FILES);
}

[[noreturn]] static void run_child(const Sandbox *sandbox, pid_t parent, const Strings *arguments, int input,
                                   int output)
{
    const char **words = calloc(arguments->count + 2, sizeof *words);
    if (words && confine(sandbox, parent, input, output)) {
        words[0] = sandbox->verifier;
        memcpy(words + 1, arguments->items, arguments->count * sizeof *words);
        /* A CUDA toolkit is out of reach, and so is the tracing that a sanitized build's leak checker does. */
        execve(sandbox->verifier, (char **)words,
               (char *[]){"PATH=/usr/bin:/bin", "CUDA_PATH=/none", "ASAN_OPTIONS=detect_leaks=0", nullptr});
    }
    _exit(EXIT_FAILURE);
}

pid_t sandbox_start(const Sandbox *sandbox, const Strings *arguments, Text input, int *output)
{
    int source = memfd_create("source", MFD_CLOEXEC), ends[2];
    if (source < 0)
        return -1;
    pid_t parent = getpid(), pid = -1;
    if (pwrite(source, input.bytes, input.length, 0) == (ssize_t)input.length && pipe2(ends, O_CLOEXEC) == 0) {
        pid = fork();
        if (pid == 0)
            run_child(sandbox, parent, arguments, source, ends[1]);
        close(ends[1]);
        *output = ends[0];
        if (pid < 0)
            close(ends[0]);
    }
    close(source);
    return pid;
}

void sandbox_kill(pid_t pid)
{
    kill(pid, SIGKILL); /* its workers follow it by themselves */
    kill(-pid, SIGKILL);
}
