// Prints tests/recorded/occupancy.tsv, from the calculator in the CUDA toolkit's cuda_occupancy.h. It needs no GPU.
//     nvcc -o record bench/gpu/record_occupancy.cpp && ./record
#include <cstdio>
#include <cuda_occupancy.h>
#include <random>

struct Chip {
    const char *name;
    int major, minor, threads, shared_kib;
};

static int blocks_on(const Chip &chip, int threads, int registers, int shared)
{
    cudaOccDeviceProp device;
    device.computeMajor = chip.major;
    device.computeMinor = chip.minor;
    device.maxThreadsPerBlock = 1024;
    device.maxThreadsPerMultiprocessor = chip.threads;
    device.regsPerBlock = device.regsPerMultiprocessor = 65536;
    device.warpSize = 32;
    device.numSms = 1;
    device.sharedMemPerBlock = 48 << 10;
    device.sharedMemPerMultiprocessor = chip.shared_kib << 10;
    device.reservedSharedMemPerBlock = chip.major >= 8 ? 1024 : 0;
    device.sharedMemPerBlockOptin = device.sharedMemPerMultiprocessor - device.reservedSharedMemPerBlock;
    cudaOccFuncAttributes kernel;
    kernel.maxThreadsPerBlock = 1024;
    kernel.numRegs = registers;
    kernel.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
    kernel.maxDynamicSharedSizeBytes = device.sharedMemPerBlockOptin;
    cudaOccDeviceState state;
    cudaOccResult result;
    return cudaOccMaxActiveBlocksPerMultiprocessor(&result, &device, &kernel, &state, threads, shared) ==
                   CUDA_OCC_SUCCESS
               ? result.activeBlocksPerMultiprocessor
               : -1;
}

int main()
{
    const Chip chips[] = {{"h100", 9, 0, 2048, 228}, {"a100", 8, 0, 2048, 164},    {"v100", 7, 0, 2048, 96},
                          {"t4", 7, 5, 1024, 64},    {"rtx4090", 8, 9, 1536, 100}, {"rtx3090", 8, 6, 1536, 100}};
    std::mt19937 random;
    printf("device\tthreads\tregisters\tshared bytes\tblocks\n");
    for (const Chip &chip : chips)
        for (int i = 0; i < 12; i++) {
            int threads = 1 + random() % (32 << i % 6), registers = 16 + random() % (i % 2 ? 16 : 160);
            int shared = 1 + random() % (i % 3 ? 1000 : 40000);
            printf("%s\t%d\t%d\t%d\t%d\n", chip.name, threads, registers, shared,
                   blocks_on(chip, threads, registers, shared));
        }
}
