/* Compiles only if our declarations agree with AMD's header, of ROCm 5 or of ROCm 7. */
#include "probe/hip_abi.h"

#include <hip/hip_runtime_api.h>
#include <stddef.h>

#if HIP_VERSION_MAJOR >= 6
#define PICK(old, new) (new)
#else
#define PICK(old, new) (old)
#endif

#define MEMBER_SIZE(member) sizeof(((hipDeviceProp_t *)0)->member)
#define PROPERTY(member, type, old, new, key)                                                      \
    _Static_assert(offsetof(hipDeviceProp_t, member) == PICK(old, new), #member);                  \
    _Static_assert(MEMBER_SIZE(member) == sizeof(type) || MEMBER_SIZE(member) == 3 * sizeof(type), \
                   #member);
#define ATTRIBUTE(name, number) _Static_assert(hipDeviceAttribute##name == (number), #name);

HIP_PROPERTIES(PROPERTY)
HIP_ATTRIBUTES(ATTRIBUTE)
#if HIP_VERSION_MAJOR >= 7
HIP_LATER_ATTRIBUTES(ATTRIBUTE)
#endif
_Static_assert(offsetof(hipDeviceProp_t, name) == 0 && MEMBER_SIZE(name) == HIP_NAME_SIZE, "name");
_Static_assert(offsetof(hipDeviceProp_t, gcnArchName) ==
                   PICK(HIP_ARCH_NAME_R0000, HIP_ARCH_NAME_R0600),
               "arch");
_Static_assert(sizeof(hipDeviceProp_t) == PICK(792, 1472) && sizeof(hipUUID) == 16, "sizes");
_Static_assert((int)hipErrorNoDevice == (int)HIP_ERROR_NO_DEVICE, "no device");
