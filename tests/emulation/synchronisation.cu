// args: --blockDim=64 --gridDim=3
#include <cooperative_groups.h>
#include <cuda_pipeline.h>
#define T threadIdx.x
#define G (blockIdx.x * blockDim.x + threadIdx.x)
#define ALL 0xffffffffu

__global__ void two_barriers()
{
    if (T < 32)
        __syncthreads(); // finding: divergence
    else
        __syncthreads(); // finding: divergence
}

__global__ void different_iterations()
{
    for (int k = 0; k < 4; k++)
        if ((k + T) % 2)
            __syncthreads(); // finding: divergence
}

__global__ void some_have_returned() // proved
{
    for (int k = 0; k < 8; k++) {
        if (T / 8 == k)
            return;
        __syncthreads();
    }
}

__global__ void warp_sync(int *out) // proved
{
    __shared__ int s[64];
    s[T] = T + 1;
    __syncwarp();
    out[G] = s[T ^ 31];
}

__global__ void warp_sync_of_halves(int *out)
{
    __shared__ int s[64];
    s[T] = T + 1; // finding: race
    __syncwarp(T % 32 < 16 ? 0xffffu : 0xffff0000u);
    out[G] = s[T ^ 16]; // finding: race
}

__global__ void warp_syncs_in_a_chain(int *out) // proved
{
    __shared__ int s;
    if (T == 0)
        s = 1;
    if (T < 2)
        __syncwarp(3);
    if (T == 1 || T == 2)
        __syncwarp(6);
    if (T == 2)
        out[blockIdx.x] = s;
}

__global__ void warp_sync_in_both_branches(int *out) // proved
{
    __shared__ int s[64];
    if (T % 2) {
        s[T] = 1;
        __syncwarp();
    } else {
        __syncwarp();
        out[G] = s[T + 1];
    }
}

__global__ void shuffle_orders_nothing(int *out)
{
    __shared__ int s[64];
    s[T] = T + 1; // finding: race
    int other = __shfl_xor_sync(ALL, T, 1);
    out[G] = s[other]; // finding: race
}

__global__ void named_lane_never_comes(int *out)
{
    if (T % 32 < 20)
        out[G] = __shfl_sync(ALL, T, 0); // finding: divergence
    __syncthreads();                     // finding: divergence
}

__global__ void shuffled_from_returned_lane(int *out)
{
    if (T >= 40)
        return;
    out[G] = __shfl_down_sync(ALL, T, 1); // finding: divergence
}

__global__ void shuffled_from_returned_lane_unused(int *out)
{
    if (T >= 40)
        return;
    int next = __shfl_down_sync(ALL, T, 1);
    out[G] = T < 39 ? next : 0;
}

__global__ void last_block(int *parts, unsigned *count, int *total)
{
    if (T == 0) {
        parts[blockIdx.x] = 1;
        __threadfence();
        if (atomicAdd(count, 1) == 2) {
            __threadfence();
            *total = parts[0] + parts[1];
            *count = 0;
        }
    }
}

__global__ void last_block_without_acquire(int *parts, unsigned *count, int *total)
{
    if (T == 0) {
        parts[blockIdx.x] = 1; // finding: race
        __threadfence();
        if (atomicAdd(count, 1) == 2)
            *total = parts[0]; // finding: race
    }
}

__global__ void last_block_with_narrow_release(int *parts, unsigned *count, int *total)
{
    if (T == 0) {
        parts[blockIdx.x] = 1; // finding: race
        __threadfence_block();
        if (atomicAdd(count, 1) == 2) {
            __threadfence();
            *total = parts[0]; // finding: race
        }
    }
}

__global__ void spin_lock(int *lock, int *sum)
{
    while (atomicCAS(lock, 0, 1) != 0)
        ;
    __threadfence();
    *sum += 1;
    __threadfence();
    atomicExch(lock, 0);
}

__global__ void spin_lock_without_release(int *lock, int *sum)
{
    while (atomicCAS(lock, 0, 1) != 0)
        ;
    __threadfence();
    *sum += 1; // finding: race
    atomicExch(lock, 0);
}

__global__ void waits_for_a_later_block(int *ready, int *data, int *out)
{
    if (blockIdx.x == 2)
        data[T] = T + 1;
    __syncthreads();
    if (T == 0 && blockIdx.x == 2) {
        __threadfence();
        atomicExch(ready, 1);
    }
    if (T == 0) {
        while (!atomicAdd(ready, 0))
            ;
        __threadfence();
    }
    __syncthreads();
    out[G] = data[63 - T];
}

__global__ void waits_on_a_volatile(volatile int *ready)
{
    if (G == 190)
        *ready = 1; // finding: race
    while (!*ready) // finding: race
        ;
}

__global__ void grid_barrier(int *a, int *b) // proved
{
    a[G] = G + 1;
    cooperative_groups::this_grid().sync();
    b[G] = a[191 - G];
}

__global__ void copy_awaited(int *in, int *out) // proved
{
    __shared__ int s[64];
    __pipeline_memcpy_async(&s[T], &in[G], 4);
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncthreads();
    out[G] = s[63 - T];
}

__global__ void copy_still_in_flight(int *in, int *out) // flags: --arg in=range:192:1
{
    __shared__ int s[64];
    __pipeline_memcpy_async(&s[T], &in[G], 4); // finding: race
    __pipeline_commit();
    __pipeline_wait_prior(1);
    __syncthreads();
    out[G] = s[T]; // finding: race
}

__global__ void copy_awaited_after_the_barrier(int *in, int *out) // flags: --arg in=range:192:1
{
    __shared__ int s[64];
    __pipeline_memcpy_async(&s[T], &in[G], 4); // finding: race
    __pipeline_commit();
    __syncthreads();
    __pipeline_wait_prior(0);
    out[G] = s[63 - T]; // finding: race
}

__global__ void producer_and_consumer(int *out) // proved
{
    __shared__ int s[32];
    for (int round = 0; round < 3; round++)
        if (T < 32) {
            s[T] = round + 1;
            asm volatile("bar.arrive 1, 64;");
            asm volatile("bar.sync 2, 64;");
        } else {
            asm volatile("bar.sync 1, 64;");
            out[G] += s[63 - T];
            asm volatile("bar.arrive 2, 64;");
        }
}

__global__ void consumer_lets_go_too_soon(int *out)
{
    __shared__ int s[32];
    for (int round = 0; round < 3; round++)
        if (T < 32) {
            s[T] = round + 1; // finding: race
            asm volatile("bar.arrive 1, 64;");
            asm volatile("bar.sync 2, 64;");
        } else {
            asm volatile("bar.sync 1, 64;");
            asm volatile("bar.arrive 2, 64;");
            out[G] += s[63 - T]; // finding: race
        }
}
