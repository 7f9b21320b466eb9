/* The least program that creates an instance and reads the properties: the benchmark's peer. */
#include <stdio.h>
#include <unistd.h>
#include <vulkan/vulkan_core.h>

int main(void)
{
    const VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                           .apiVersion = VK_API_VERSION_1_1};
    const VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                       .pApplicationInfo = &application};
    VkPhysicalDevice devices[16];
    uint32_t count = 16;
    VkInstance instance;

    if (vkCreateInstance(&info, NULL, &instance) != VK_SUCCESS ||
        vkEnumeratePhysicalDevices(instance, &count, devices) < 0)
        return 1;
    for (uint32_t i = 0; i < count; i++) {
        VkPhysicalDeviceProperties properties;

        vkGetPhysicalDeviceProperties(devices[i], &properties);
        puts(properties.deviceName);
    }
    fflush(stdout);
    _exit(0);
}
