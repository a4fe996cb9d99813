"""lit configuration. lit itself defines `config`."""

import os
import shutil
from typing import Any

import lit.formats

suite: Any = globals()["config"]
suite.name = "Footprint"
suite.test_format = lit.formats.ShTest(execute_external=True)
suite.suffixes = [".c", ".cpp", ".ll", ".test"]
suite.excludes = ["Inputs", "unit"]
suite.test_source_root = os.path.dirname(__file__)
suite.test_exec_root = os.path.join(suite.footprint_build, "test")

# Tests call footprint, clang, opt, FileCheck and not by their plain names.
suite.environment["PATH"] = os.pathsep.join(
    [os.path.join(suite.footprint_build, "bin"), suite.llvm_tools, os.environ["PATH"]]
)
# Flang is too large to ask for, and one of another release cannot load the plugin.
if shutil.which("flang", path=suite.llvm_tools):
    suite.available_features.add("flang")
suite.substitutions += [
    ("%plugin", os.path.join(suite.footprint_build, "lib", "footprint.so")),
    ("%build", suite.footprint_build),
    ("%root", os.path.dirname(suite.test_source_root)),
]
