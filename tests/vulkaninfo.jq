# Prints each value of a Vulkan target that differs from what `vulkaninfo --json` wrote.
# An attribute is compared with the member that the attribute table names as its source.

($record[0].targets[] | select(.backend == "vulkan" and .index == $index)) as $ours
| $capture[0].capabilities.device as $device
| ([$device.properties[], $device.properties.VkPhysicalDeviceProperties.limits] | add) as $properties
| ($device.features | del(.VkPhysicalDeviceCooperativeMatrixFeaturesNV) | add) as $features
| ($properties + $features) as $theirs
| def version: "\(. / 4194304 | floor).\(. / 4096 | floor % 1024).\(. % 4096)";
  def hex: [(. / 16 | floor), . % 16] | map("0123456789abcdef"[.:. + 1]) | add;
  [
    ($attrs[0][]
     | select(.datatype != "enum" and .datatype != "version")
     | . as $attr
     | $theirs[.sources.vulkan // ""]
     | select(. != null and . != "" and $attr.name != "uuid"
              and $attr.name != "unified_memory" and $attr.name != "layered_driver")
     | [$attr.name, $ours[$attr.name],
        if type == "number" and $attr.shape != [] then [limit($attr.shape[0]; repeat(.))] else . end]),
    ($ours.features[] | select($features[.] != null) | [., true, $features[.]]),
    ($ours.missing_features[] | select($features[.] != null) | [., false, $features[.]]),
    ["device_type", $ours.device_type,
     ($theirs.deviceType | ascii_downcase | ltrimstr("vk_physical_device_type_") | rtrimstr("_gpu"))],
    ["driver_id", $ours.driver_id, ($theirs.driverID | ascii_downcase | ltrimstr("vk_driver_id_"))],
    ["vulkan_api_version", $ours.vulkan_api_version, ($theirs.apiVersion | version)],
    ["uuid", ($ours.uuid | gsub("-"; "")), ($theirs.deviceUUID | map(hex) | add)],
    ["subgroup_operations", ($ours.subgroup_operations - ["partitioned", "rotate", "rotate_clustered"] | sort),
     ($theirs.subgroupSupportedOperations
      | map(ascii_downcase | ltrimstr("vk_subgroup_feature_") | rtrimstr("_bit"))
      | map(select(test("rotate|partitioned") | not)) | sort)],
    ["extensions", ($ours.extensions | sort), ($device.extensions | keys)]
  ]
| (select(length < 100) | "only \(length) values were compared"),
  (.[] | select(.[1] != .[2]) | "\(.[0]): ours \(.[1]), theirs \(.[2])")
