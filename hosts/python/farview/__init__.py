"""A Vulkan renderer that draws thousands of worlds in one batch, and leaves the pictures on the GPU.

Units are metres, seconds, lux and nits. Frames are right-handed, and cameras and lights look along their -Z with +Y up.
"""

import atexit

from . import _native
from ._assets import Material, Mesh, Shader
from ._batch import Batch
from ._devices import devices, validation_findings
from ._native import Error
from ._pictures import CudaArray, Pictures
from ._render import render
from ._scene import Joint, Scene, load
from ._sensors import Lens, Lidar

__all__ = [
    "Batch",
    "CudaArray",
    "Error",
    "Joint",
    "Lens",
    "Lidar",
    "Material",
    "Mesh",
    "Pictures",
    "Scene",
    "Shader",
    "devices",
    "load",
    "render",
    "validation_findings",
]

atexit.register(_native.close_devices)
