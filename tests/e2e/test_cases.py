"""Puts every case of tests/cases to `tessera place` or `tessera check`."""
import collections
import itertools
import json
import os
import re
import shlex
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import BUILD, SOURCE

CASES = SOURCE / "tests/cases"
STATUS = {"placed": 0, "wait": 3, "never": 4}


def tessera(folder, *words):
    return subprocess.run([BUILD / "bin/tessera", *words], cwd=folder, capture_output=True, text=True, timeout=60)


def hosts(hostlist):
    for item in re.findall(r"(?:\[.*?\]|[^,\[])+", hostlist):
        prefix, bracket, rest = re.match(r"([^\[]*)(?:\[(.*?)\])?(.*)", item).groups()
        if not bracket:
            yield item
            continue
        for low, _, high in (piece.partition("-") for piece in bracket.split(",")):
            for number in range(int(low), int(high or low) + 1):
                yield from hosts(f"{prefix}{number:0{len(low)}}{rest}")


def option(request, flag):
    found = re.search(rf"(?:^| ){flag} ?(\S+)", request)
    return found[1] if found else ""


def hops_over_pairs(nodes, ghc):
    switches = [(int(node.removeprefix("node")) - ghc["first"]) // ghc["per_switch"] for node in nodes]
    hops = 0
    for extent in ghc["dims"]:
        alike = collections.Counter(switch % extent for switch in switches)
        hops += sum(a * b for a, b in itertools.combinations(alike.values(), 2))
        switches = [switch // extent for switch in switches]
    return hops


def judge_placement(case, answer):
    request, nodes = case["request"], list(hosts(answer["nodes"]))
    assert len(set(nodes)) == len(nodes) > 0
    running = [option(job, "-w") for job in case["after"] if not option(job, "-N")]
    assert not set(nodes) & set(hosts(",".join([option(request, "-x"), *case.get("down", []), *running])))
    if listed := set(hosts(option(request, "-w"))):
        assert listed <= set(nodes) or set(nodes) <= listed
    if counts := option(request, "-N"):
        ranges = [piece.split("-") for piece in counts.split(",")]
        assert any(int(bounds[0]) <= len(nodes) <= int(bounds[-1]) for bounds in ranges)
    assert answer["node_count"] == case.get("size", answer["node_count"])
    assert "shapes" not in case or answer["shape"] in case["shapes"]
    assert "torus" not in case or answer["torus"] == case["torus"]
    if "ghc" in case:
        assert hops_over_pairs(nodes, case["ghc"]) <= case["best_hops"] * (1 if case["proven"] else 1.005)


def put_to_place(folder, case):
    scene = ["place", "--json", "--machine", case["machine"]]
    scene += ["--resources-file", case["resources"]] if case.get("resources") else []
    now = [f"--down={what}" for what in case.get("down", [])] + [f"--after={job}" for job in case["after"]]
    done = tessera(folder, *scene, *now, *shlex.split(case["request"]))
    if case["verdict"] == "never" and done.returncode == 2 and done.stderr:
        return  # refused as it was read
    assert done.returncode == STATUS[case["verdict"]], done.stdout + done.stderr
    answer = json.loads(done.stdout)
    assert answer["verdict"] == case["verdict"]
    if case["verdict"] == "placed":
        return judge_placement(case, answer)
    assert answer["reason"]
    for advice in answer["alternatives"]:
        followed = tessera(folder, *scene, *(now if case["verdict"] == "wait" else []), *shlex.split(advice))
        assert followed.returncode == 0, f"the advice {advice} does not start"


def agrees(got, wanted):
    """Whether `got` has all that `wanted` has."""
    if isinstance(wanted, dict):
        return all(key in got and agrees(got[key], value) for key, value in wanted.items())
    if isinstance(wanted, list):
        return len(got) == len(wanted) and all(map(agrees, got, wanted))
    return got == wanted


def put_to_check(folder, case):
    wanted = dict(case)
    name = wanted.pop("id")
    machine = ["--machine", wanted.pop("machine")] if "machine" in wanted else []
    done = tessera(folder, "check", "--json", *machine, name)
    if "error" in wanted:
        assert done.returncode == 2
        assert re.search(rf"{re.escape(name)}:{wanted.get('line', '[0-9]+')}: ", done.stderr), done.stderr
        assert all(word in done.stderr for word in wanted.get("mentions", [])), done.stderr
        return
    assert done.returncode in (0, STATUS["never"]), done.stderr
    answer = json.loads(done.stdout)
    assert set(wanted.pop("has_nodes", [])) <= set(hosts(answer.get("node_list", "")))
    assert agrees(answer, wanted), f"{answer} lacks some of {wanted}"


def failures(trial, folder, cases):
    assert cases
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        trials = {case["id"]: pool.submit(trial, folder, case) for case in cases}
    return "\n".join(f"{name}: {each.exception()!r}" for name, each in trials.items() if each.exception())


@pytest.mark.parametrize("kind", ["bgq", "ghc", "slurm"])
def test_decisions(kind):
    cases = [json.loads(line) for line in (CASES / kind / "cases.jsonl").read_text().splitlines()]
    assert not (failed := failures(put_to_place, CASES / kind, cases)), failed


@pytest.mark.parametrize("kind", ["configs", "jobfiles"])
def test_files(kind):
    expected = json.loads((CASES / kind / "expected.json").read_text())
    cases = [{"id": name, **case} for name, case in expected.items() if name != "_about"]
    assert not (failed := failures(put_to_check, CASES / kind, cases)), failed
