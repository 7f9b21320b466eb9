/*
 * For LD_PRELOAD: enough of AMD's kernel interface for the real HIP runtime to list GPUs. The
 * topology comes from the tree in MOCK_KFD_ROOT. No device node is made, and no kernel can run.
 */
#undef _FORTIFY_SOURCE
#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#define KFD_SYSFS "/sys/devices/virtual/kfd/"
#define NEXT(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

/* Request numbers and argument layouts are those of the kernel's kfd_ioctl.h. */
enum {
    GET_VERSION = 0x01,
    GET_CLOCK_COUNTERS = 0x05,
    CREATE_EVENT = 0x08,
    WAIT_EVENTS = 0x0c,
    GET_APERTURES = 0x14,
    ALLOCATE = 0x16,
    MAP = 0x18,
    UNMAP = 0x19
};

typedef struct {
    uint64_t ranges[3][2]; /* local, scratch and virtual memory */
    uint32_t gpu_id;
} Apertures;

typedef union {
    uint32_t words[8];
    uint64_t longs[4];
    Apertures *apertures;
} Arguments;

static int control = -1;

static const char *in_tree(const char *path, char *room)
{
    if (strncmp(path, KFD_SYSFS, strlen(KFD_SYSFS)) != 0)
        return path;
    snprintf(room, PATH_MAX, "%s%s", getenv("MOCK_KFD_ROOT"), path);
    return room;
}

/* The runtime maps its device, so a sparse memory file stands in for one. */
static int new_device(void)
{
    const int descriptor = memfd_create("gpu", MFD_CLOEXEC);

    return ftruncate(descriptor, (off_t)1 << 40) == 0 ? descriptor : -1;
}

int open(const char *path, int flags, ...)
{
    char room[PATH_MAX];
    va_list rest;

    va_start(rest, flags);
    const mode_t mode = flags & O_CREAT ? va_arg(rest, mode_t) : 0600;
    va_end(rest);
    if (strcmp(path, "/dev/kfd") == 0)
        return control = new_device();
    if (control >= 0 && strstr(path, "/dev/dri/renderD") == path)
        return new_device();
    return NEXT(open)(in_tree(path, room), flags, mode);
}

FILE *fopen(const char *path, const char *mode)
{
    char room[PATH_MAX];

    return NEXT(fopen)(in_tree(path, room), mode);
}

DIR *opendir(const char *path)
{
    char room[PATH_MAX];

    return NEXT(opendir)(in_tree(path, room));
}

/* Node N of the topology has the gpu_id N. */
static uint32_t list_apertures(Apertures *list, uint32_t room)
{
    uint32_t count = 0;

    for (; count < room; count++) {
        char path[PATH_MAX];

        snprintf(path, sizeof path, "%s" KFD_SYSFS "kfd/topology/nodes/%u", getenv("MOCK_KFD_ROOT"),
                 count + 1);
        if (access(path, F_OK) != 0)
            break;
        list[count] = (Apertures){{{1ULL << 48, (1ULL << 48) | UINT32_MAX},
                                   {1ULL << 49, (1ULL << 49) | UINT32_MAX},
                                   {1ULL << 24, (1ULL << 47) - 1}},
                                  count + 1};
    }
    return count;
}

static void serve(unsigned long request, Arguments *arguments)
{
    static uint64_t used = 1 << 24;
    static uint32_t serial;

    if (request == GET_VERSION) {
        arguments->words[0] = 1;
        arguments->words[1] = 11;
    } else if (request == GET_CLOCK_COUNTERS) {
        serial++;
        arguments->longs[0] = arguments->longs[1] = arguments->longs[2] = serial * 1000ULL;
        arguments->longs[3] = 1000000000;
    } else if (request == CREATE_EVENT) {
        arguments->words[2] = arguments->words[6] = arguments->words[7] = ++serial;
    } else if (request == WAIT_EVENTS) {
        usleep(1000);
        arguments->words[5] = 1; /* timed out */
    } else if (request == GET_APERTURES) {
        arguments->words[2] = list_apertures(arguments->apertures, arguments->words[2]);
    } else if (request == ALLOCATE) {
        arguments->longs[2] = arguments->longs[3] = used;
        used += (arguments->longs[1] | 0xfff) + 1;
    } else if (request == MAP || request == UNMAP) {
        arguments->words[5] = arguments->words[4];
    }
}

int ioctl(int descriptor, unsigned long request, ...)
{
    va_list rest;

    va_start(rest, request);
    void *arguments = va_arg(rest, void *);
    va_end(rest);
    if (descriptor != control)
        return NEXT(ioctl)(descriptor, request, arguments);
    serve(_IOC_NR(request), arguments);
    return 0;
}

/*
 * libdrm, which the runtime asks for the product name and for whether it is an APU. A process
 * that has not opened /dev/kfd gets the real calls, so that RADV can run beside the mock.
 */
#define REAL(name) ((__typeof__(&(name)))dlsym(dlopen("libdrm_amdgpu.so.1", RTLD_LAZY), #name))

int drmOpenRender(int minor)
{
    return control >= 0 ? new_device() : REAL(drmOpenRender)(minor);
}

int amdgpu_device_get_fd(void *device)
{
    return control >= 0 ? new_device() : REAL(amdgpu_device_get_fd)(device);
}

int amdgpu_device_initialize(int descriptor, uint32_t *major, uint32_t *minor, void **device)
{
    if (control < 0)
        return REAL(amdgpu_device_initialize)(descriptor, major, minor, device);
    *major = 3;
    *minor = 57;
    *device = &control;
    return 0;
}

int amdgpu_device_deinitialize(void *device)
{
    return control >= 0 ? 0 : REAL(amdgpu_device_deinitialize)(device);
}

const char *amdgpu_get_marketing_name(void *device)
{
    return control >= 0 ? "Mock Radeon" : REAL(amdgpu_get_marketing_name)(device);
}

int amdgpu_query_gpu_info(void *device, void *info)
{
    if (control < 0)
        return REAL(amdgpu_query_gpu_info)(device, info);
    memset(info, 0, 64);
    return 0;
}
