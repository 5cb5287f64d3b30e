#!/usr/bin/env python3
"""Builds every pipeline with AMD's Linux driver, RADV, for an old and a new Radeon, and prints what each needs.

No card is needed: RADV compiles for the one that RADV_FORCE_FAMILY names. It fails if a pipeline does not build, or
if one spills registers. Only the path tracer may spill, and only scalar registers, which go to lanes of a vector
register and not to memory. The driver comes from Debian 12's backports, and is unpacked under target/radv.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import TypedDict

TOOLS = Path(__file__).resolve().parent
DRIVER = TOOLS.parent / "target" / "radv"
FAMILIES = {"polaris10": "Radeon RX 480", "navi31": "Radeon RX 7900"}
COLUMNS = ["VGPRs", "SGPRs", "Spilled VGPRs", "Spilled SGPRs", "Scratch size", "Subgroups per SIMD"]


class Stage(TypedDict):
    pipeline: str
    stage: str
    figures: dict[str, float]


def driver_environment() -> dict[str, str]:
    manifest = DRIVER / "radeon.json"
    if not manifest.exists():
        subprocess.run(
            [TOOLS / "unpack-backports", DRIVER, "mesa-vulkan-drivers", "libdrm2", "libdrm-amdgpu1"], check=True
        )
        library = next(DRIVER.glob("usr/lib/*/libvulkan_radeon.so"))
        driver = {"api_version": "1.3.0", "library_path": str(library)}
        manifest.write_text(json.dumps({"file_format_version": "1.0.0", "ICD": driver}))
    libraries = next(DRIVER.glob("usr/lib/*-linux-gnu"))
    return {**os.environ, "VK_DRIVER_FILES": str(manifest), "LD_LIBRARY_PATH": str(libraries)}


def build_pipelines(farview: str, family: str) -> list[Stage]:
    environment = {**driver_environment(), "RADV_FORCE_FAMILY": family}
    command = [farview, "info", "--pipelines", "--json"]
    stages: list[Stage] = json.loads(
        subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True).stdout
    )
    return stages


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("farview", help="the farview binary")
    args = parser.parse_args()

    spilling = []
    for family, card in FAMILIES.items():
        print(f"\n{card} ({family})\n\n| pipeline | stage | {' | '.join(COLUMNS)} |\n{'|---' * (len(COLUMNS) + 2)}|")
        for stage in build_pipelines(args.farview, family):
            figures = stage["figures"]
            print(f"| {stage['pipeline']} | {stage['stage']} |", *(f"{figures[name]:.0f} |" for name in COLUMNS))
            is_path_tracer = stage["pipeline"].startswith(("TRACE_", "SCATTER_"))
            if figures["Spilled VGPRs"] or (figures["Spilled SGPRs"] and not is_path_tracer):
                spilling.append(f"{stage['pipeline']} on {family}")
    if spilling:
        sys.exit(f"These spill registers: {', '.join(spilling)}")


if __name__ == "__main__":
    main()
