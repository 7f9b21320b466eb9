/* The part of HIP that we call. A test holds it against AMD's headers of ROCm 5 and 7. */
#ifndef GPUTARGET_PROBE_HIP_ABI_H
#define GPUTARGET_PROBE_HIP_ABI_H

/* The two layouts of hipDeviceProp_t: R0000 up to ROCm 5, and R0600 since ROCm 6. */
typedef enum {
    HIP_R0000,
    HIP_R0600
} HipLayout;

/* X(member, type, offset in R0000, offset in R0600, key) */
#define HIP_PROPERTIES(X)                                                                          \
    X(totalGlobalMem, size_t, 256, 288, TOTAL_MEMORY)                                              \
    X(sharedMemPerBlock, size_t, 264, 296, MAX_SHARED_MEMORY_PER_BLOCK)                            \
    X(regsPerBlock, int, 272, 304, REGISTERS_PER_BLOCK)                                            \
    X(warpSize, int, 276, 308, THREAD_WARP_SIZE)                                                   \
    X(maxThreadsPerBlock, int, 280, 320, MAX_THREADS_PER_BLOCK)                                    \
    X(maxThreadsDim, int, 284, 324, MAX_BLOCK_SIZE)                                                \
    X(maxGridSize, int, 296, 336, MAX_GRID_SIZE)                                                   \
    X(clockRate, int, 308, 348, CLOCK_KHZ)                                                         \
    X(memoryClockRate, int, 312, 608, MEMORY_CLOCK_KHZ)                                            \
    X(memoryBusWidth, int, 316, 612, MEMORY_BUS_WIDTH)                                             \
    X(totalConstMem, size_t, 320, 352, CONSTANT_MEMORY)                                            \
    X(multiProcessorCount, int, 336, 388, MULTIPROCESSOR_COUNT)                                    \
    X(l2CacheSize, int, 340, 616, L2_CACHE_SIZE_BYTES)                                             \
    X(maxThreadsPerMultiProcessor, int, 344, 624, MAX_THREADS_PER_MULTIPROCESSOR)                  \
    X(maxSharedMemoryPerMultiProcessor, size_t, 376, 1416, MAX_SHARED_MEMORY_PER_MULTIPROCESSOR)

enum {
    HIP_NAME_SIZE = 256, /* of name, which is at offset 0, and of gcnArchName */
    HIP_ARCH_NAME_R0000 = 396,
    HIP_ARCH_NAME_R0600 = 1160,
    HIP_PROPERTIES_ROOM = 8192, /* far more than either layout, in case one grows */
    HIP_ERROR_NO_DEVICE = 100
};

/* X(name after hipDeviceAttribute, number). Never try other numbers: some write a pointer. */
#define HIP_ATTRIBUTES(X)                                                                          \
    X(EccEnabled, 0)                                                                               \
    X(CanMapHostMemory, 3)                                                                         \
    X(ConcurrentKernels, 8)                                                                        \
    X(ConcurrentManagedAccess, 9)                                                                  \
    X(CooperativeLaunch, 10)                                                                       \
    X(HostNativeAtomicSupported, 15)                                                               \
    X(Integrated, 16)                                                                              \
    X(IsMultiGpuBoard, 17)                                                                         \
    X(KernelExecTimeout, 18)                                                                       \
    X(ManagedMemory, 24)                                                                           \
    X(MaxTexture1DWidth, 39)                                                                       \
    X(MaxTexture2DWidth, 43)                                                                       \
    X(MaxTexture2DHeight, 44)                                                                      \
    X(MaxTexture3DWidth, 49)                                                                       \
    X(MaxTexture3DHeight, 50)                                                                      \
    X(MaxTexture3DDepth, 51)                                                                       \
    X(PageableMemoryAccess, 65)                                                                    \
    X(SharedMemPerBlockOptin, 75)                                                                  \
    X(TextureAlignment, 81)                                                                        \
    X(MemoryPoolsSupported, 88)                                                                    \
    X(IsLargeBar, 10011)                                                                           \
    X(AsicRevision, 10012)

/* Those that ROCm 5.2 lacks. */
#define HIP_LATER_ATTRIBUTES(X)                                                                    \
    X(VirtualMemoryManagementSupported, 89)                                                        \
    X(PciChipId, 10020)

#define HIP_ATTRIBUTE_ENUM(name, number) HIP_##name = (number),

enum {
    HIP_ATTRIBUTES(HIP_ATTRIBUTE_ENUM) HIP_LATER_ATTRIBUTES(HIP_ATTRIBUTE_ENUM)
};

#endif
