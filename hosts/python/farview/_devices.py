"""The machine's Vulkan devices."""

import json
from typing import Any

from . import _native


def devices() -> list[dict[str, Any]]:
    """Lists the Vulkan devices, as `farview info --json` does. `device=` takes an `index`, a `name` or a `uuid` from here."""
    listed: list[dict[str, Any]] = json.loads(_native.list_devices())
    return listed


def validation_findings() -> list[str]:
    """What Vulkan's validation layer has reported in all the calls that had `validate=True`."""
    return _native.validation_findings()
