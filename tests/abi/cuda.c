/* Compiles only if our declarations agree with NVIDIA's header. */
#include "probe/cuda_abi.h"

#include <cuda.h>

#define ATTRIBUTE(name, number) _Static_assert(CU_DEVICE_ATTRIBUTE_##name == (number), #name);
#define ERROR(name, number, reason) _Static_assert(CUDA_ERROR_##name == (number), #name);
#define CALL(name, ...)                                                                            \
    _Static_assert(__builtin_types_compatible_p(__typeof__(name), CUresult(__VA_ARGS__)), #name)

CUDA_ATTRIBUTES(ATTRIBUTE)
CUDA_ERRORS(ERROR)
_Static_assert(sizeof(CUuuid) == 16 && sizeof(CUresult) == sizeof(int), "sizes");
_Static_assert(CU_COMPUTEMODE_PROHIBITED == 2 && CU_COMPUTEMODE_EXCLUSIVE_PROCESS == 3, "modes");
CALL(cuInit, unsigned int);
CALL(cuDriverGetVersion, int *);
CALL(cuDeviceGetCount, int *);
CALL(cuDeviceGet, int *, int);
CALL(cuDeviceGetName, char *, int, int);
CALL(cuDeviceTotalMem_v2, size_t *, int);
CALL(cuDeviceGetUuid_v2, CUuuid *, int);
CALL(cuDeviceGetAttribute, int *, CUdevice_attribute, int);
CALL(cuDeviceGetPCIBusId, char *, int, int);
CALL(cuDeviceCanAccessPeer, int *, int, int);
