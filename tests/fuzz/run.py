"""usage: run.py FUZZER [SECONDS [TARGET...]]

Fuzzes each parser for SECONDS, going on from the corpus of earlier runs. Without SECONDS it makes the short,
seeded run of CI. An input that fails is kept beside FUZZER; once it is fixed, add it to FINDS in inputs.py.
"""
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from inputs import FINDS, SEEDS

SHORT_RUN = ["-seed=1", "-runs=1000"]


def fuzz(fuzzer: Path, target: str, seconds: str | None) -> bool:
    with tempfile.TemporaryDirectory() as scratch:
        inputs = Path(scratch, "inputs")
        corpus = fuzzer.parent / "corpus" / target if seconds else Path(scratch, "corpus")
        for folder in inputs, corpus:
            folder.mkdir(parents=True, exist_ok=True)
        for number, text in enumerate(SEEDS[target] + FINDS.get(target, [])):
            (inputs / str(number)).write_bytes(text.encode("latin-1"))
        done = subprocess.run(
            [fuzzer, f"--target={target}", *([f"-max_total_time={seconds}"] if seconds else SHORT_RUN), "-max_len=2048",
             "-timeout=120", "-rss_limit_mb=4096", "-print_funcs=0", f"-artifact_prefix={fuzzer.parent}/{target}-",
             corpus, inputs], cwd=scratch, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
    if done.returncode == 0:
        runs, edges = re.findall(r"#(\d+)\s+DONE +cov: (\d+)", done.stderr)[-1]
        print(f"{target}: {runs} inputs reached {edges} edges", flush=True)
    else:
        report = [line for line in done.stderr.splitlines() if not line.startswith(("#", "INFO"))]
        print(f"{target}: FAILED", *report, sep="\n", flush=True)
    return done.returncode == 0


def main(program: str, seconds: str | None = None, *targets: str) -> int:
    fuzzer = Path(program).resolve()
    known = subprocess.check_output([fuzzer], text=True).split()
    if not set(targets) <= set(known) or not (seconds or "0").isdigit():
        sys.exit(f"{__doc__}\nTargets: {' '.join(known)}")
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        passed = list(pool.map(lambda target: fuzz(fuzzer, target, seconds), targets or known))
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
