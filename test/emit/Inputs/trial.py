"""Build and run some programs with and without optimisation, and say what went wrong."""

import os
import re
import resource
import shlex
import shutil
import signal
import subprocess
from collections import Counter
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path

from builds import WARNINGS, Build
from program import Program

INPUTS = Path(__file__).resolve().parent
# A process that sleeps uses no processor time, so it gets this many times the limit by the clock.
PATIENCE = 20

POLLY_CHECK = re.compile(r"F: .*?RTC: (-?\d+) Overflow: (-?\d+)\n.*\n.*\n")
FORK = re.compile(r"\} else\n(?:[ \t]*#.*\n)+\s*\{")
WARNING = re.compile(r"warning: .*(\[-W[\w=+-]+\])")
CRASH = re.compile("Stack dump|Sanitizer|runtime error|ended with status|internal compiler error")
PREMISE = re.compile("static.assert|#error")
WATCHDOG = "time-limit"


@dataclass(frozen=True)
class Tools:
    """What all trials of one run share."""

    footprint: Path | None
    plugin: Path | None
    driver: Path  # the object file
    time_limit: int  # in seconds of processor time, for each command


class Failure(Exception):
    """Its kind is a row of the summary. The evidence often names the programs at fault."""

    def __init__(self, kind: str, evidence: str, is_cumulative: bool = False) -> None:
        super().__init__(kind, evidence)
        self.kind, self.evidence = kind, evidence
        self.is_cumulative = is_cumulative  # many sound programs together can cause it


def processor_time() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


@dataclass
class Trial:
    """The files of some programs in one directory, and the commands that have run there."""

    programs: list[Program]
    build: Build
    tools: Tools
    directory: Path
    milliseconds: Counter[str]  # of processor time, by stage
    commands: list[str] = field(default_factory=list, init=False)

    def run(self, stage: str, *command: object) -> "subprocess.CompletedProcess[str]":
        """Run a command, which must succeed within the time limit."""
        words = [str(word) for word in command]
        limit, start = self.tools.time_limit, processor_time()
        self.commands.append(shlex.join(words))
        with subprocess.Popen(
            words, cwd=self.directory, text=True, errors="replace", start_new_session=True,
            stdout=subprocess.PIPE, stderr=subprocess.PIPE,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (limit, limit)),
        ) as process:
            try:
                output, log = process.communicate(timeout=PATIENCE * limit)
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                raise Failure("stall", f"{stage} never finished") from None
        used = processor_time() - start
        self.milliseconds[stage] += round(1000 * used)
        if used > 0.95 * limit:
            raise Failure("stall", f"{stage} took {used:.1f} s", is_cumulative=True)
        if WATCHDOG in log:
            raise Failure("stall", lines_with(WATCHDOG, log))
        if process.returncode:
            errors = lines_with("error", log) or log
            raise Failure(kind_of(stage, log), f"{stage} failed:\n{errors}")
        return subprocess.CompletedProcess(words, 0, output, log)

    def write(self) -> None:
        """Write the file that is optimised, and the other one."""
        header = (INPUTS / "driver.h").read_text()
        kernels = "\n".join(program.kernel for program in self.programs)
        support, table = "", ""
        for program in self.programs:
            runs = (" ".join(str(n) for n in sizes if n is not None) for sizes in program.runs)
            support += f"{program.support}int main{program.seed}(int, char **);\n"
            table += '  {main%d, %d, {"%s"}},\n' % (program.seed, program.seed, '", "'.join(runs))
        entry = "struct { int (*main)(int, char **), seed; const char *runs[16]; }"
        shutil.rmtree(self.directory, ignore_errors=True)
        self.directory.mkdir()
        (self.directory / "kernels.c").write_text(f"{header}\n{kernels}")
        (self.directory / "support.c").write_text(
            f"{header}\n{support}const {entry} programs[] = {{\n{table}  {{0}}}};\n"
        )

    def build_and_run(self, name: str, source: str, *flags: str) -> tuple[dict[int, str], str]:
        """Return what each program prints, and the compiler's messages."""
        files = source, "support.o", self.tools.driver, "-lm", "-o", name
        log = self.run(f"compiling {name}", *self.build.compiler, *WARNINGS, *flags, *files)
        texts = self.run(f"running {name}", f"./{name}").stdout.split("program ")[1:]
        return {int(text.split()[0]): POLLY_CHECK.sub(branch, text) for text in texts}, log.stderr

    def optimized(self) -> tuple[dict[int, str], str]:
        if self.build.route == "plugin":
            flags = [f"-fplugin-arg-footprint-{option}" for option in self.build.options]
            flags += [f"-fplugin={self.tools.plugin}", "-mllvm", "-polly-codegen-emit-rtc-print"]
            return self.build_and_run("with-plugin", "kernels.c", *flags)
        options = [f"--{option}" for option in self.build.options]
        self.run("optimize", self.tools.footprint, "optimize", "kernels.c", *options,
                 "-o", "rewritten.c", "--", *self.build.parser_flags)
        # The counters share lines with the fork, so that __LINE__ keeps its values.
        text = (self.directory / "rewritten.c").read_text()
        counted = FORK.sub(r"took_new = 1; \g<0> took_original = 1;", text)
        (self.directory / "counted.c").write_text(counted)
        return self.build_and_run("rewritten", "counted.c")

    def compare(self) -> tuple[dict[int, str], dict[int, str]]:
        """Return what each optimised program prints, and where the wrong ones first differ."""
        self.write()
        self.run("compiling support", "gcc", "-w", "-c", "support.c")
        expected, known = self.build_and_run("original", "kernels.c")
        found, log = self.optimized()
        new = set(WARNING.findall(log)) - set(WARNING.findall(known))
        # The plugin reports a refused pragma in the group of LLVM's own failures.
        has_pragmas = any("#pragma footprint" in program.kernel for program in self.programs)
        if has_pragmas and self.build.route == "plugin":
            new = {flag for flag in new if "pass-failed" not in flag}
        if new:
            raise Failure("new warning", "\n".join(lines_with(flag, log) for flag in sorted(new)))
        differences = {seed: first_difference(expected[seed], text) for seed, text in found.items()}
        return found, {seed: where for seed, where in differences.items() if where}


def branch(check: re.Match[str]) -> str:
    """Say what one of the plugin's checks found, as the driver does for rewritten source."""
    return f"took {'original' if '0' in check.groups() else 'new'}\n"


def lines_with(word: str, log: str) -> str:
    return "\n".join(line for line in log.splitlines() if word in line)


def first_difference(expected: str, found: str) -> str:
    """Return the first line of the first run that differs, or nothing."""
    runs = zip_longest(expected.split("run "), re.sub(r"took \w+\n", "", found).split("run "))
    return next(((old or new).splitlines()[0] for old, new in runs if old != new), "")


def kind_of(stage: str, log: str) -> str:
    """Name the failure of a command."""
    if stage.endswith(("original", "support")):
        return "bad test program"
    errors = lines_with("error:", log).splitlines()
    if not errors or CRASH.search(log):
        return "crash"
    if stage == "compiling rewritten" and all(PREMISE.search(line) for line in errors):
        return "refused build"
    return "build error"
