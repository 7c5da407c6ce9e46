"""`python -m benchmarks [--json]`. docs/performance.md explains each ratio."""

import argparse
import json
import os
import pkgutil
import subprocess
import sys
from pathlib import Path

from hgf.compute.progress import note

# Each key's function, and whether that needs the real data
BENCHMARKS = {
    "predict_speedup": ("predicting:loaded", True),
    "predict_speedup_portable": ("predicting:portable", True),
    "cold_start_speedup": ("predicting:cold_start", False),
    "live_turn_over_forward": ("predicting:live_turn", True),
    "live_growth": ("predicting:live_growth", True),
    "recording_speedup": ("recording:measure", True),
    "http_over_python": ("interfaces:http_over_python", True),
    "flow_over_repro": ("interfaces:flow_over_repro", False),
    "repro_over_work": ("workflows:repro_over_work", False),
    "study_speedup": ("workflows:study_speedup", False),
    "train_step_speedup": ("train_step:measure", False),
    "finetune_speedup": ("finetuning:measure", True),
    "extraction_over_decode": ("extraction:against_decoding", True),
    "tenfold_cost": ("scaling:measure", True),
    "folder_tenfold_cost": ("folders:growth", False),
    "page_open_seconds": ("page:open_seconds", False),
    "page_edit_seconds": ("page:edit_seconds", False),
    "long_dialogue_cost": ("train_step:long_dialogue", False),
    "adapter_memory": ("finetuning:adapter_memory", True),
    "linear_speedup": ("kernels:linear", False),
    "two_workers_speedup": ("extraction:with_two_workers", True),
}


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description="Speed, as ratios.")
    parser.add_argument("--json", action="store_true", help="print one flat object")
    parser.add_argument("--only", choices=BENCHMARKS, help="measure just this ratio")
    options = parser.parse_args()
    keys = [options.only] if options.only else list(BENCHMARKS)
    data = Path(os.environ.get("HGF_TEST_DATA", ""))
    if any(BENCHMARKS[key][1] for key in keys) and not any(data.glob("meld/*/*.mp4")):
        sys.exit("error: Set HGF_TEST_DATA to a folder with MELD's clips: see docs/development.md.")
    # One thread on either side, so that a ratio compares work and not how it spreads over cores.
    os.environ["OMP_NUM_THREADS"] = "1"
    ratios = {key: _here(key, data) if options.only else _in_own_process(key) for key in keys}
    lines = (f"{key:28}{ratio:6.2f}" for key, ratio in ratios.items())
    print(json.dumps(ratios) if options.json else "\n".join(lines))


def _here(key: str, data: Path) -> float:
    function, needs_data = BENCHMARKS[key]
    measure = pkgutil.resolve_name(f"benchmarks.{function}")
    figures = measure(data.absolute()) if needs_data else measure()
    note(f"{key}: " + ", ".join(f"{name} {value:.3g}" for name, value in figures.items()))
    return round(figures["ratio"], 2)


def _in_own_process(key: str) -> float:
    """As a stage has, so that none inherits another's heap."""
    command = [sys.executable, "-m", "benchmarks", "--json", "--only", key]
    done = subprocess.run(command, stdout=subprocess.PIPE, check=False)
    if done.returncode:
        sys.exit(f"error: {key} could not be measured.")
    return json.loads(done.stdout)[key]


if __name__ == "__main__":
    main()
