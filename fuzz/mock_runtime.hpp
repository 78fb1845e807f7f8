// Enough of CUDA's runtime to run the host code of programs.txt natively, and to print each launch of the probes.
//
// Where CUDA leaves a choice, this takes the one that is worst for a proof: new memory holds junk, a copy with a wrong
// size or direction is refused, kernels reach all host memory, and an asynchronous copy is made as late as it may be.
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#define __global__
#define __device__

enum cudaError_t { cudaSuccess, cudaErrorInvalidValue };
enum cudaMemcpyKind { cudaMemcpyHostToDevice = 1, cudaMemcpyDeviceToHost, cudaMemcpyDeviceToDevice, cudaMemcpyDefault };
enum { cudaStreamNonBlocking = 1 };
using cudaStream_t = void *;

namespace mock
{
// SLACK makes it harmless to fill a few elements too many.
enum { SLACK = 64, JUNK = 0x5a, MOST_BYTES = 1 << 16, MOST_LAUNCHES = 100, MOST_MICROSECONDS = 20000, CUT_SHORT = 99 };

struct Copy {
    void *to;
    const void *from;
    size_t bytes;
    cudaStream_t stream;
};
struct Buffer {
    char *start;
    size_t bytes;
};
std::vector<Buffer> buffers;
std::vector<Copy> pending;
unsigned run_number, launches, draws;

// A run whose allocation fails is void.
void *allocate(size_t bytes)
{
    if (!bytes || bytes > MOST_BYTES)
        abort();
    return memset(malloc(bytes + SLACK), JUNK, bytes + SLACK);
}

const Buffer *buffer_at(const void *pointer)
{
    for (const Buffer &buffer : buffers)
        if (pointer >= buffer.start && pointer <= buffer.start + buffer.bytes)
            return &buffer;
    return nullptr;
}

void finish(cudaStream_t stream, bool all = false)
{
    for (Copy &copy : pending)
        if (all || copy.stream == stream) {
            memmove(copy.to, copy.from, copy.bytes);
            copy.bytes = 0;
        }
}

// Runs differ in what they draw: the extremes, small numbers, or any.
int draw()
{
    switch (run_number % 4) {
    case 0: return draws++ % 2 ? 0 : RAND_MAX;
    case 1: return (draws++ + run_number) % 70;
    default: return rand();
    }
}

// The scalars are printed as the kernel gets them, and then as the host had them.
template <class K, class A>
void record(unsigned grid, unsigned block, cudaStream_t stream, K *p, int length, long a, long b)
{
    if (++launches > MOST_LAUNCHES)
        _exit(CUT_SHORT);
    if (!grid || grid > 0x7fffffff || !block || block > 1024)
        return;
    finish(stream);
    const Buffer *buffer = buffer_at(p);
    printf("launch %u %u %ld %ld %ld %ld", grid, block, (long)(A)a, (long)(A)b, a, b);
    for (int i = 0; i < length && (char *)(p + i + 1) <= buffer->start + buffer->bytes; i++)
        printf(" %ld", (long)p[i]);
    puts("");
    fflush(stdout);
}

// Each run has a process of its own. A signal from a sanitizer or the timer makes it void.
void run(int (*program)(int, char **), const char *n, const char *m)
{
    run_number++;
    fflush(stdout);
    if (!fork()) {
        const char *arguments[] = {"program", n, m, nullptr};
        itimerval limit = {{}, {0, MOST_MICROSECONDS}};
        setitimer(ITIMER_VIRTUAL, &limit, nullptr);
        srand(run_number);
        program(3, const_cast<char **>(arguments));
        _exit(0);
    }
    int status;
    wait(&status);
    printf("\nend %s\n", !WIFEXITED(status) ? "void" : WEXITSTATUS(status) ? "early" : "whole");
}
} // namespace mock

void *operator new(size_t bytes)
{
    return mock::allocate(bytes);
}

template <class T> cudaError_t cudaMallocHost(T **pointer, size_t bytes)
{
    *pointer = (T *)mock::allocate(bytes);
    return cudaSuccess;
}

template <class T> cudaError_t cudaMalloc(T **pointer, size_t bytes)
{
    cudaMallocHost(pointer, bytes);
    mock::buffers.push_back({(char *)*pointer, bytes});
    return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, cudaMemcpyKind kind, cudaStream_t stream)
{
    const mock::Buffer *buffer = mock::buffer_at(to);
    if (buffer && (kind == cudaMemcpyDeviceToHost || (char *)to + bytes > buffer->start + buffer->bytes))
        return cudaErrorInvalidValue;
    mock::pending.push_back({to, from, bytes, stream});
    return cudaSuccess;
}

cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes, cudaMemcpyKind kind)
{
    cudaError_t result = cudaMemcpyAsync(to, from, bytes, kind, nullptr);
    mock::finish(nullptr);
    return result;
}

template <class T> void cudaMemcpyToSymbol(T &symbol, const void *from, size_t bytes)
{
    memcpy(&symbol, from, bytes);
}

template <class T> void cudaLaunchKernel(void (*kernel)(T *), int, int, void **arguments, size_t, cudaStream_t)
{
    kernel(*(T **)arguments[0]);
}

#define cudaMallocManaged cudaMalloc
#define cudaFree(pointer) (void)(pointer)
#define cudaMemset memset
#define cudaMemsetAsync(pointer, value, bytes, stream) memset(pointer, value, bytes)
#define cudaStreamCreateWithFlags(stream, flags) (*(stream) = mock::allocate(1))
#define cudaStreamSynchronize mock::finish
#define cudaDeviceSynchronize() mock::finish(nullptr, true)
#define malloc mock::allocate
#define rand mock::draw
#define VOID_UNLESS(condition) ((condition) ? (void)0 : abort())
#define PROBE mock::record<K, A>
using std::max;
using std::min;
