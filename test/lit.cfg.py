"""lit configuration. lit itself defines `config`."""

import os
import shutil
from typing import Any

import lit.formats

suite: Any = globals()["config"]
suite.name = "Footprint"
suite.test_format = lit.formats.ShTest(execute_external=True)
suite.suffixes = [".c", ".cpp", ".ll", ".test"]
suite.excludes = ["Inputs", "fuzz", "unit"]
suite.test_source_root = os.path.dirname(__file__)
suite.test_exec_root = os.path.join(suite.footprint_build, "test")

# Tests call footprint, clang, opt, FileCheck and not by their plain names.
suite.environment["PATH"] = os.pathsep.join(
    [os.path.join(suite.footprint_build, "bin"), suite.llvm_tools, os.environ["PATH"]]
)
# Flang is too large to ask for, and one of another release cannot load the plugin.
if shutil.which("flang", path=suite.llvm_tools):
    suite.available_features.add("flang")
if shutil.which("qemu-aarch64") and shutil.which("aarch64-linux-gnu-gcc"):
    suite.available_features.add("aarch64")
if shutil.which("qemu-i386"):
    suite.available_features.add("i386")
with open("/proc/cpuinfo", encoding="ascii") as processor:
    if "avx2" in processor.read().split():
        suite.available_features.add("avx2")
if suite.is_sanitized:
    suite.available_features.add("sanitizers")
    # A report must not pass for the exit status 1 that "not" expects. Recording where each of isl's
    # small objects was allocated would double the time.
    suite.environment["ASAN_OPTIONS"] = (
        "abort_on_error=1:malloc_context_size=0:quarantine_size_mb=16:verify_asan_link_order=0"
    )
    suite.environment["UBSAN_OPTIONS"] = "abort_on_error=1:print_stacktrace=1"
suite.substitutions += [
    ("%plugin", os.path.join(suite.footprint_build, "lib", "footprint.so")),
    ("%build", suite.footprint_build),
    ("%root", os.path.dirname(suite.test_source_root)),
]
