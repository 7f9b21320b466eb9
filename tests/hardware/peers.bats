#!/usr/bin/env bats
# This machine's real GPUs, held against the vendors' own tools.

load ../helpers

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    unset CUDA_VISIBLE_DEVICES HIP_VISIBLE_DEVICES ROCR_VISIBLE_DEVICES
    "$GPUTARGET" --json >record.json
}

@test "CUDA agrees with nvidia-smi" {
    needs nvidia-smi
    "$GPUTARGET" check -q -f record.json -b cuda partition && skip "nvidia-smi lists whole GPUs, and these are MIG slices"
    nvidia-smi --format=csv,noheader,nounits \
        --query-gpu=uuid,name,compute_cap,pci.bus_id,driver_version,memory.total >theirs
    same "$("$GPUTARGET" get -f record.json -b cuda id | wc -l)" "$(wc -l <theirs)"
    while IFS=, read -r uuid name capability address driver mib; do
        conditions=("device_name=$name" "compute_capability=$capability")
        [[ $address == *N/A* ]] || conditions+=("pci_address=$address")
        grep -qi microsoft /proc/version || conditions+=("driver_version=$driver")

        # CUDA leaves out what the driver reserves.
        [[ $mib == *N/A* ]] || conditions+=("total_memory<=$((mib + 1))MiB" "total_memory>=$((mib * 9 / 10))MiB")
        "$GPUTARGET" check -f record.json -b cuda -d "$uuid" "${conditions[@]}"
    done <theirs
}

@test "HIP agrees with rocminfo" {
    needs rocminfo /dev/kfd
    same "$("$GPUTARGET" get -f record.json -b hip arch,compute_units,thread_warp_size,max_threads_per_block | sort)" \
        "$(rocminfo | awk -v OFS='\t' '
            /^  Name:/ { name = $2 }
            /^  Compute Unit:/ { units = $3 }
            /^  Wavefront Size:/ { wave = $3 + 0 }
            /^  Workgroup Max Size:/ && name ~ /^gfx/ { print name, units, wave, $4 + 0 }' | sort)"
}

@test "Vulkan agrees with vulkaninfo" {
    needs vulkaninfo
    indices=$("$GPUTARGET" get -f record.json -b vulkan index) || skip "Vulkan lists no GPU"
    for index in $indices; do
        vulkaninfo --json="$index" -o capture.json
        agrees_with_vulkaninfo record.json "$index" capture.json
    done
}

@test "each GPU is one of the kernel's, and doctor finds no fault" {
    "$GPUTARGET" check -q -f record.json || skip "this machine has no GPU"
    "$GPUTARGET" doctor -f record.json
    "$GPUTARGET" check --all -f record.json 'matched_by!=ambiguous'
    "$GPUTARGET" show -f record.json | "$GPUTARGET" --json -f - | cmp - record.json
}
