/* The commonly used part of the runtime's host API. Of host code, only the launches are looked at. */
#pragma once

#ifdef __GP_TOOLKIT
#include <prelude/toolkit_runtime.h>
#else

/* Programs test these to learn that the API is there. */
#define __CUDA_RUNTIME_H__
#define __DRIVER_TYPES_H__
#define CUDART_VERSION 12080
#define CUDARTAPI
#define CUDART_CB

typedef enum cudaError {
    cudaSuccess,
    cudaErrorInvalidValue,
    cudaErrorMemoryAllocation,
    cudaErrorInitializationError,
    cudaErrorInvalidConfiguration = 9,
    cudaErrorNoDevice = 100,
    cudaErrorInvalidDevice,
    cudaErrorNotReady = 600,
    cudaErrorLaunchFailure = 719,
    cudaErrorNotSupported = 801,
    cudaErrorUnknown = 999,
} cudaError_t;
enum cudaMemcpyKind {
    cudaMemcpyHostToHost,
    cudaMemcpyHostToDevice,
    cudaMemcpyDeviceToHost,
    cudaMemcpyDeviceToDevice,
    cudaMemcpyDefault
};
enum cudaFuncAttribute {
    cudaFuncAttributeMaxDynamicSharedMemorySize = 8,
    cudaFuncAttributePreferredSharedMemoryCarveout
};
enum cudaFuncCache {
    cudaFuncCachePreferNone,
    cudaFuncCachePreferShared,
    cudaFuncCachePreferL1,
    cudaFuncCachePreferEqual
};
enum cudaDeviceAttr {
    cudaDevAttrMaxThreadsPerBlock = 1,
    cudaDevAttrMaxSharedMemoryPerBlock = 8,
    cudaDevAttrWarpSize = 10,
    cudaDevAttrClockRate = 13,
    cudaDevAttrMultiProcessorCount = 16,
    cudaDevAttrIntegrated = 18,
    cudaDevAttrComputeMode = 20,
    cudaDevAttrMaxThreadsPerMultiProcessor = 39,
    cudaDevAttrComputeCapabilityMajor = 75,
    cudaDevAttrComputeCapabilityMinor,
    cudaDevAttrCooperativeLaunch = 95,
    cudaDevAttrMaxSharedMemoryPerBlockOptin = 97,
};
enum cudaComputeMode {
    cudaComputeModeDefault,
    cudaComputeModeExclusive,
    cudaComputeModeProhibited,
    cudaComputeModeExclusiveProcess
};
enum { cudaStreamDefault, cudaStreamNonBlocking };
enum { cudaEventDefault, cudaEventBlockingSync, cudaEventDisableTiming };
enum { cudaHostAllocDefault, cudaHostAllocPortable, cudaHostAllocMapped, cudaHostAllocWriteCombined = 4 };
enum { cudaHostRegisterDefault, cudaHostRegisterPortable, cudaHostRegisterMapped };
enum { cudaMemAttachGlobal = 1, cudaMemAttachHost, cudaMemAttachSingle = 4 };
enum { cudaDeviceScheduleAuto, cudaDeviceScheduleSpin, cudaDeviceScheduleYield, cudaDeviceScheduleBlockingSync = 4 };
enum { cudaDeviceMapHost = 8 };
enum cudaLimit { cudaLimitStackSize, cudaLimitPrintfFifoSize, cudaLimitMallocHeapSize };
enum cudaStreamCaptureMode {
    cudaStreamCaptureModeGlobal,
    cudaStreamCaptureModeThreadLocal,
    cudaStreamCaptureModeRelaxed
};
#define cudaStreamLegacy ((cudaStream_t)1)
#define cudaStreamPerThread ((cudaStream_t)2)

typedef struct CUstream_st *cudaStream_t;
typedef struct CUevent_st *cudaEvent_t;
typedef struct cudaArray *cudaArray_t;
typedef struct CUgraph_st *cudaGraph_t;
typedef struct CUgraphExec_st *cudaGraphExec_t;
typedef struct CUgraphNode_st *cudaGraphNode_t;
struct cudaFuncAttributes {
    size_t sharedSizeBytes, constSizeBytes, localSizeBytes;
    int maxThreadsPerBlock, numRegs, ptxVersion, binaryVersion, cacheModeCA, maxDynamicSharedSizeBytes;
};
struct cudaExtent {
    size_t width, height, depth;
};
struct cudaPos {
    size_t x, y, z;
};
struct cudaPitchedPtr {
    void *ptr;
    size_t pitch, xsize, ysize;
};

struct cudaDeviceProp {
    char name[256];
    size_t totalGlobalMem, sharedMemPerBlock, sharedMemPerBlockOptin, sharedMemPerMultiprocessor, totalConstMem;
    int regsPerBlock, warpSize, maxThreadsPerBlock, maxThreadsDim[3], maxGridSize[3], clockRate, major, minor;
    int multiProcessorCount, maxThreadsPerMultiProcessor, memoryClockRate, memoryBusWidth, l2CacheSize;
    int cooperativeLaunch, managedMemory, integrated, canMapHostMemory, computeMode;
    size_t memPitch, textureAlignment, texturePitchAlignment, surfaceAlignment, reservedSharedMemPerBlock;
    int deviceOverlap, kernelExecTimeoutEnabled, concurrentKernels, asyncEngineCount, unifiedAddressing, ECCEnabled;
    int pciBusID, pciDeviceID, pciDomainID, tccDriver, regsPerMultiprocessor, maxBlocksPerMultiProcessor;
    int maxTexture1D, maxTexture1DLinear, maxTexture2D[2], maxTexture3D[3], persistingL2CacheMaxSize;
    int concurrentManagedAccess, pageableMemoryAccess, isMultiGpuBoard, streamPrioritiesSupported;
    int accessPolicyMaxWindowSize, memoryPoolsSupported, clusterLaunch, cooperativeMultiDeviceLaunch;
};

enum cudaLaunchAttributeID {
    cudaLaunchAttributeIgnore,
    cudaLaunchAttributeCooperative = 2,
    cudaLaunchAttributeProgrammaticStreamSerialization = 6,
    cudaLaunchAttributePriority = 8,
};
union cudaLaunchAttributeValue {
    char pad[64];
    int cooperative, programmaticStreamSerializationAllowed, priority;
};
struct cudaLaunchAttribute {
    cudaLaunchAttributeID id;
    char pad[4];
    cudaLaunchAttributeValue val;
};
struct cudaLaunchConfig_t {
    dim3 gridDim, blockDim;
    size_t dynamicSmemBytes;
    cudaStream_t stream;
    cudaLaunchAttribute *attrs;
    unsigned numAttrs;
};

extern "C" {
cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *, const void *, void **);
/* Clang calls one of these two for <<<...>>>. */
cudaError_t cudaConfigureCall(dim3, dim3, size_t = 0, cudaStream_t = 0);
unsigned __cudaPushCallConfiguration(dim3, dim3, size_t = 0, cudaStream_t = 0);
const char *cudaGetErrorString(cudaError_t), *cudaGetErrorName(cudaError_t);
cudaError_t cudaGetLastError(), cudaPeekAtLastError(), cudaDeviceSynchronize(), cudaDeviceReset();
cudaError_t cudaGetDevice(int *), cudaSetDevice(int), cudaGetDeviceCount(int *);
cudaError_t cudaGetDeviceProperties(cudaDeviceProp *, int), cudaDeviceGetAttribute(int *, cudaDeviceAttr, int);
cudaError_t cudaFree(void *), cudaFreeHost(void *), cudaFreeAsync(void *, cudaStream_t),
    cudaMemGetInfo(size_t *, size_t *);
cudaError_t cudaMemcpy(void *, const void *, size_t, cudaMemcpyKind);
cudaError_t cudaMemcpyAsync(void *, const void *, size_t, cudaMemcpyKind, cudaStream_t = 0);
cudaError_t cudaMemcpy2D(void *, size_t, const void *, size_t, size_t, size_t, cudaMemcpyKind);
cudaError_t cudaMemset(void *, int, size_t), cudaMemsetAsync(void *, int, size_t, cudaStream_t = 0);
cudaError_t cudaStreamCreate(cudaStream_t *), cudaStreamCreateWithFlags(cudaStream_t *, unsigned);
cudaError_t cudaStreamDestroy(cudaStream_t), cudaStreamSynchronize(cudaStream_t);
cudaError_t cudaStreamWaitEvent(cudaStream_t, cudaEvent_t, unsigned = 0);
cudaError_t cudaEventCreate(cudaEvent_t *), cudaEventCreateWithFlags(cudaEvent_t *, unsigned),
    cudaEventDestroy(cudaEvent_t);
cudaError_t cudaEventRecord(cudaEvent_t, cudaStream_t = 0), cudaEventSynchronize(cudaEvent_t),
    cudaEventQuery(cudaEvent_t);
cudaError_t cudaEventElapsedTime(float *, cudaEvent_t, cudaEvent_t);
cudaError_t cudaDriverGetVersion(int *), cudaRuntimeGetVersion(int *), cudaSetDeviceFlags(unsigned);
cudaError_t cudaDeviceSetLimit(cudaLimit, size_t), cudaDeviceGetLimit(size_t *, cudaLimit);
cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache), cudaDeviceGetStreamPriorityRange(int *, int *);
cudaError_t cudaDeviceCanAccessPeer(int *, int, int), cudaDeviceEnablePeerAccess(int, unsigned),
    cudaDeviceDisablePeerAccess(int);
cudaError_t cudaHostRegister(void *, size_t, unsigned), cudaHostUnregister(void *);
cudaError_t cudaMemcpy2DAsync(void *, size_t, const void *, size_t, size_t, size_t, cudaMemcpyKind, cudaStream_t = 0);
cudaError_t cudaMemcpyPeer(void *, int, const void *, int, size_t);
cudaError_t cudaMemcpyPeerAsync(void *, int, const void *, int, size_t, cudaStream_t = 0);
cudaError_t cudaMemset2D(void *, size_t, int, size_t, size_t),
    cudaMemPrefetchAsync(const void *, size_t, int, cudaStream_t = 0);
cudaError_t cudaStreamQuery(cudaStream_t), cudaStreamCreateWithPriority(cudaStream_t *, unsigned, int);
cudaError_t cudaStreamBeginCapture(cudaStream_t, cudaStreamCaptureMode),
    cudaStreamEndCapture(cudaStream_t, cudaGraph_t *);
cudaError_t cudaGraphInstantiate(cudaGraphExec_t *, cudaGraph_t, unsigned long long = 0);
cudaError_t cudaGraphLaunch(cudaGraphExec_t, cudaStream_t), cudaGraphDestroy(cudaGraph_t),
    cudaGraphExecDestroy(cudaGraphExec_t);
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *, cudaGraph_t, cudaGraphNode_t *, char *, size_t);
template <class _T> cudaError_t cudaHostGetDevicePointer(_T **, void *, unsigned);
template <class _T> cudaError_t cudaGetSymbolAddress(void **, const _T &);
template <class _T> cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *, _T);
template <class _T>
cudaError_t cudaMemcpyToSymbolAsync(const _T &, const void *, size_t, size_t = 0,
                                    cudaMemcpyKind = cudaMemcpyHostToDevice, cudaStream_t = 0);
template <class _T>
cudaError_t cudaMemcpyFromSymbolAsync(void *, const _T &, size_t, size_t = 0, cudaMemcpyKind = cudaMemcpyDeviceToHost,
                                      cudaStream_t = 0);
template <class _T> cudaError_t cudaMalloc(_T **, size_t);
template <class _T> cudaError_t cudaMallocAsync(_T **, size_t, cudaStream_t);
template <class _T> cudaError_t cudaMallocHost(_T **, size_t, unsigned = 0);
template <class _T> cudaError_t cudaHostAlloc(_T **, size_t, unsigned);
template <class _T> cudaError_t cudaMallocManaged(_T **, size_t, unsigned = 1);
template <class _T> cudaError_t cudaMallocPitch(_T **, size_t *, size_t, size_t);
template <class _T>
cudaError_t cudaMemcpyToSymbol(const _T &, const void *, size_t, size_t = 0, cudaMemcpyKind = cudaMemcpyHostToDevice);
template <class _T>
cudaError_t cudaMemcpyFromSymbol(void *, const _T &, size_t, size_t = 0, cudaMemcpyKind = cudaMemcpyDeviceToHost);
template <class _T> cudaError_t cudaFuncSetAttribute(_T, cudaFuncAttribute, int);
template <class _T> cudaError_t cudaFuncSetCacheConfig(_T, cudaFuncCache);
template <class _T> cudaError_t cudaLaunchKernel(_T, dim3, dim3, void **, size_t = 0, cudaStream_t = 0);
template <class _T> cudaError_t cudaLaunchCooperativeKernel(_T, dim3, dim3, void **, size_t = 0, cudaStream_t = 0);
template <class _T> cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *, _T, int, size_t);
template <class _T> cudaError_t cudaOccupancyMaxPotentialBlockSize(int *, int *, _T, size_t = 0, int = 0);
template <class... _P, class... _A>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t *__config, void (*__kernel)(_P...), _A &&...__given)
{
    return [&](_P... __values) {
        void *__addresses[] = {(void *)&__values..., nullptr};
        return cudaLaunchKernelExC(__config, (const void *)__kernel, __addresses);
    }(static_cast<_A &&>(__given)...);
}

#endif

/* A kernel that launches another is `unknown`. The other is verified like any kernel. */
#ifdef __CUDACC_RDC__
#define cudaStreamTailLaunch ((cudaStream_t)3)
#define cudaStreamFireAndForget ((cudaStream_t)4)
extern "C" {
__GP_DEVICE void *cudaGetParameterBuffer(size_t, size_t);
__GP_DEVICE cudaError_t cudaLaunchDevice(void *, void *, dim3, dim3, unsigned, cudaStream_t);
__GP_DEVICE cudaError_t cudaGetLastError(), cudaPeekAtLastError(), cudaDeviceSynchronize();
__GP_DEVICE cudaError_t cudaStreamCreateWithFlags(cudaStream_t *, unsigned), cudaStreamDestroy(cudaStream_t);
__GP_DEVICE cudaError_t cudaEventCreateWithFlags(cudaEvent_t *, unsigned), cudaEventDestroy(cudaEvent_t);
__GP_DEVICE cudaError_t cudaEventRecord(cudaEvent_t, cudaStream_t = 0),
    cudaStreamWaitEvent(cudaStream_t, cudaEvent_t, unsigned);
__GP_DEVICE cudaError_t cudaMemcpyAsync(void *, const void *, size_t, cudaMemcpyKind, cudaStream_t = 0);
__GP_DEVICE cudaError_t cudaMemsetAsync(void *, int, size_t, cudaStream_t = 0), cudaMalloc(void **, size_t),
    cudaFree(void *);
__GP_DEVICE const char *cudaGetErrorString(cudaError_t), *cudaGetErrorName(cudaError_t);
}
#endif
