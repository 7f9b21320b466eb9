/*
 * Makes a compute pipeline from a SPIR-V file on the first Vulkan device, with every feature and
 * extension that it has turned on. Exits 1 if the validation layer finds an error.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan_core.h>

#define REQUIRE(call)                                                                              \
    if ((call) < 0)                                                                                \
    exit(2)

static VkBool32 on_error(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                         VkDebugUtilsMessageTypeFlagsEXT type,
                         const VkDebugUtilsMessengerCallbackDataEXT *data, void *context)
{
    (void)severity;
    (void)type;
    (void)context;
    puts(data->pMessage);
    exit(1);
}

static VkDevice create_device(VkPhysicalDevice physical)
{
    static VkExtensionProperties offered[512];
    const char *names[512];
    uint32_t count = 512;
    uint32_t chosen = 0;
    const float priority = 1;
    VkPhysicalDeviceShaderClockFeaturesKHR clock = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CLOCK_FEATURES_KHR};
    VkPhysicalDeviceShaderAtomicFloatFeaturesEXT atomics = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT,
        .pNext = &clock};
    VkPhysicalDeviceVulkan13Features v13 = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES, .pNext = &atomics};
    VkPhysicalDeviceVulkan12Features v12 = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, .pNext = &v13};
    VkPhysicalDeviceVulkan11Features v11 = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, .pNext = &v12};
    VkPhysicalDeviceFeatures2 features = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                          .pNext = &v11};
    const VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                           .queueCount = 1,
                                           .pQueuePriorities = &priority};
    VkDevice device;

    vkGetPhysicalDeviceFeatures2(physical, &features);
    REQUIRE(vkEnumerateDeviceExtensionProperties(physical, NULL, &count, offered));
    for (uint32_t i = 0; i < count; i++) {
        if (strstr(offered[i].extensionName, "_shader_atomic_float") ||
            strstr(offered[i].extensionName, "_shader_clock"))
            names[chosen++] = offered[i].extensionName;
    }

    const VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                     .pNext = &features,
                                     .queueCreateInfoCount = 1,
                                     .pQueueCreateInfos = &queue,
                                     .enabledExtensionCount = chosen,
                                     .ppEnabledExtensionNames = names};
    REQUIRE(vkCreateDevice(physical, &info, NULL, &device));
    return device;
}

/* The shader may use one storage buffer, at binding 0. */
static void create_pipeline(VkDevice device, const uint32_t *code, size_t size)
{
    const VkShaderModuleCreateInfo module = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = size, .pCode = code};
    const VkDescriptorSetLayoutBinding binding = {0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1,
                                                  VK_SHADER_STAGE_COMPUTE_BIT, NULL};
    const VkDescriptorSetLayoutCreateInfo set_info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = 1,
        .pBindings = &binding};
    VkDescriptorSetLayout set;
    const VkPipelineLayoutCreateInfo layout = {.sType =
                                                   VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                               .setLayoutCount = 1,
                                               .pSetLayouts = &set};
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .pName = "main"}};
    VkPipeline pipeline;

    REQUIRE(vkCreateShaderModule(device, &module, NULL, &info.stage.module));
    REQUIRE(vkCreateDescriptorSetLayout(device, &set_info, NULL, &set));
    REQUIRE(vkCreatePipelineLayout(device, &layout, NULL, &info.layout));
    REQUIRE(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
}

int main(void)
{
    static uint32_t code[1 << 16];
    const size_t size = fread(code, 1, sizeof code, stdin);
    const char *const layer = "VK_LAYER_KHRONOS_validation";
    const char *const extension = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
    const VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                           .apiVersion = VK_API_VERSION_1_3};
    const VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                       .pApplicationInfo = &application,
                                       .enabledLayerCount = 1,
                                       .ppEnabledLayerNames = &layer,
                                       .enabledExtensionCount = 1,
                                       .ppEnabledExtensionNames = &extension};
    const VkDebugUtilsMessengerCreateInfoEXT listener = {
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
        .pfnUserCallback = on_error};
    VkDebugUtilsMessengerEXT messenger;
    VkPhysicalDevice physical;
    VkInstance instance;
    uint32_t count = 1;

    REQUIRE(vkCreateInstance(&info, NULL, &instance));
    REQUIRE(vkEnumeratePhysicalDevices(instance, &count, &physical));

    VkDevice device = create_device(physical);
    const PFN_vkCreateDebugUtilsMessengerEXT listen =
        (PFN_vkCreateDebugUtilsMessengerEXT)vkGetInstanceProcAddr(instance,
                                                                  "vkCreateDebugUtilsMessengerEXT");
    REQUIRE(listen(instance, &listener, NULL, &messenger));
    create_pipeline(device, code, size);
    return 0;
}
