"""Timing a command, with everything that it starts."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

LOOPBACK_ONLY = {"DAGSTER_DISABLE_TELEMETRY": "1", "AWS_EC2_METADATA_DISABLED": "true", "SPARK_LOCAL_IP": "127.0.0.1"}


class Measured(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    output: str

    def __str__(self) -> str:
        return f"{self.seconds:7.1f} s {self.cpu_seconds:7.1f} CPU s {self.megabytes:7,.0f} MB"


def start(settings: Path, *arguments: str, program: str = "nightaudit", output=subprocess.DEVNULL) -> psutil.Popen:
    environment = os.environ | LOOPBACK_ONLY | {"NIGHTAUDIT_CONFIG": str(settings)}
    command = [Path(sys.executable).parent / program, *arguments]
    return psutil.Popen(command, cwd=settings.parent, env=environment, stdout=output, stderr=output)


def measure(settings: Path, *arguments: str, program: str = "nightaudit") -> Measured:
    """Memory is the peak of the resident sizes of the command and its children, sampled every 50 ms."""
    cpu, peak, started = {}, 0, time.perf_counter()
    with tempfile.TemporaryFile("w+") as output:
        process = start(settings, *arguments, program=program, output=output)
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
                cpu |= {each.pid: sum(each.cpu_times()[:2]) for each in family}
            time.sleep(0.05)
        seconds = time.perf_counter() - started
        output.seek(0)
        said = output.read()
    if process.returncode:
        sys.exit(f"{program} {' '.join(arguments)} failed:\n{said[-3000:]}")
    return Measured(seconds, sum(cpu.values()), peak / 1e6, said)
