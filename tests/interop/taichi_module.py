"""Builds ./module and ./module.tcm with the capabilities given as a JSON array."""

import json
import os
import sys

import taichi as ti

ti.init(arch=ti.vulkan, enable_fallback=False, offline_cache=False)


@ti.kernel
def count_up(numbers: ti.types.ndarray(dtype=ti.i64, ndim=1)):
    for i in numbers:
        numbers[i] = numbers[i] + 1


module = ti.aot.Module(caps=json.loads(sys.argv[1]))
module.add_kernel(count_up)
os.makedirs("module", exist_ok=True)
module.save("module")
module.archive("module.tcm")
