"""The shipped model on other processors, under QEMU."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import numpy as np
import pytest
from commands import ROOT

import fer_ros
from fer_ros.core.runtime import Runtime

pytestmark = pytest.mark.slow

READ = """
import sys, numpy, fer_ros
from fer_ros.core.runtime import Runtime
if sys.argv[2:]:
    Runtime.has_fast_integers = True
outputs = fer_ros.load_model().predict_outputs(numpy.load(sys.argv[1] + "/crops.npy"))
numpy.savez(sys.argv[1] + "/outputs", **outputs)
"""
# QEMU would show a program the host's /proc/cpuinfo.
ARM = "CPU implementer\t: 0x41\nCPU architecture: 8\nCPU variant\t: 0x0\nCPU revision\t: 1\n"
PROCESSORS = {
    "Haswell": "flags\t\t: avx2 fma\n",
    "cortex-a72": f"Features\t: fp asimd\n{ARM}CPU part\t: 0xd08\n",
    "cortex-a76": f"Features\t: fp asimd asimddp\n{ARM}CPU part\t: 0xd0b\n",
}


@pytest.fixture
def error_on(fer_plus, tmp_path, monkeypatch):
    """The mean difference of the scores from those of the float graph on this machine."""
    crops = fer_plus.splits["test"].crops[:24]
    np.save(tmp_path / "crops.npy", crops)
    monkeypatch.setattr(Runtime, "has_fast_integers", False)
    exact = fer_ros.load_model().predict(crops)

    def error(processor, *force):
        emulator, python, site = "qemu-x86_64", sys.executable, sysconfig.get_path("purelib")
        if processor != "Haswell":
            if not (root := os.environ.get("FER_ROS_ARM_ROOT")):
                pytest.skip("FER_ROS_ARM_ROOT does not name a folder that .ci/arm-root has filled")
            emulator, python, site = "qemu-aarch64", f"{root}/usr/bin/python3", f"{root}/site"
            for folder in ("lib", "usr"):
                (tmp_path / folder).symlink_to(Path(root, folder))
        if not shutil.which(emulator):
            pytest.skip("qemu-user is not installed")
        (tmp_path / "proc").mkdir(exist_ok=True)
        cores = (
            f"processor\t: {core}\n{PROCESSORS[processor]}\n" for core in range(os.cpu_count())
        )
        (tmp_path / "proc/cpuinfo").write_text("".join(cores))
        line = [emulator, "-cpu", processor, "-L", tmp_path, python, "-S", "-c", READ, tmp_path]
        subprocess.run([*line, *force], env={"PYTHONPATH": f"{ROOT}/src:{site}"}, check=True)
        return np.abs(np.load(tmp_path / "outputs.npz")["scores"] - exact).mean()

    return error


def test_plain_avx2_gets_the_float_graph_since_its_integers_overflow(error_on):
    assert error_on("Haswell") < 1e-5
    assert error_on("Haswell", "integers") > 0.005


def test_an_arm_without_dot_products_gets_the_float_graph(error_on):
    assert error_on("cortex-a72") < 1e-5


def test_an_arm_with_them_gets_integers_that_agree(error_on):
    assert 1e-5 < error_on("cortex-a76") < 0.005
