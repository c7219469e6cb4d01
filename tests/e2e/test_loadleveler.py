"""Job command files through llsubmit, and the commands that LoadLeveler's users follow them with."""
import re
import signal

import pytest

from harness import SOURCE

EXAMPLES = SOURCE / "configs/jobs"


def llsubmit(site, text, **options):
    site.write("job.ll", text)
    said = site.out("llsubmit job.ll", **options)
    return int(re.fullmatch(r'llsubmit: The job ".+\.(\d+)" (with \d+ job steps )?has been submitted\.\n', said)[1])


def keys(text):
    return {key.strip(): value for key, value in re.findall(r"^(.+?): (.*)$", text, re.MULTILINE)}


def states(site, options=""):
    return site.out(f"llq {options} -r %st").split()


def test_the_three_steps_of_the_example_run_in_order(fermi):
    said = fermi.out(f"llsubmit {EXAMPLES}/three-steps.ll")
    assert re.fullmatch(r'llsubmit: The job "[^.]+\.1" with 3 job steps has been submitted\.\n', said)
    steps = fermi.json("tessera wait 1")["jobs"]
    assert [(step["step_name"], step["state"], step["node_count"]) for step in steps] == [
        ("prepare", "completed", 0), ("compute", "completed", 512), ("collect", "completed", 0)]
    # The first four nodes of a midplane in ABCDET order.
    assert fermi.read("three-steps.1.collect.out").splitlines() == [
        f"{rank}: {steps[1]['nodes']}-N00-{card}" for rank, card in enumerate(["J00", "J07", "J12", "J11"])]
    assert fermi.out("llq") == "llq: There is currently no job status to report.\n"


def test_a_step_without_a_script_runs_its_executable(fermi):
    fermi.run(f"llsubmit {EXAMPLES}/shape.ll && tessera wait 1")
    assert fermi.read("shape.1.out") == "4x4x8x8x2\n11111\n"


def test_dependencies_choose_the_steps_that_run(fermi):
    conditions = {"on_three": "first == 3", "on_success": "first == 0", "cleanup": "on_success == CC_NOTRUN",
                  "either": "(first < 3 || first >= 3) && on_three != 1", "on_cancel": "held == CC_REMOVED"}
    text = "# @ step_name = first\n# @ queue\n"
    text += "# @ step_name = held\n# @ hold = user\n# @ queue\n# @ hold =\n"
    text += "".join(f"# @ step_name = {name}\n# @ dependency = {condition}\n# @ queue\n"
                    for name, condition in conditions.items())
    job = llsubmit(fermi, text + 'test "$LOADL_STEP_NAME" != first || exit 3\n')
    fermi.run(f"tessera wait {job}.2 {job}.4 {job}.5")
    assert states(fermi) == ["C", "H", "C", "NR", "C", "C", "NQ"]
    fermi.run(f"llcancel {job}.1")
    steps = fermi.json(f"tessera wait {job}", status=3)["jobs"]
    assert [step["state"] for step in steps] == [
        "failed", "cancelled", "completed", "not_run", "completed", "completed", "completed"]


def test_a_step_sees_its_files_its_environment_and_its_block(fermi):
    (fermi.folder / "work").mkdir()
    fermi.write("work/in", "fed\n")
    job = llsubmit(fermi, """# @ job_name = probe
# @ job_type = BLUEGENE
# @ bg_shape = 1x1x2x2
# @ bg_connectivity = torus
# @ initialdir = work
# @ input = in
# @ output = $(job_name).$(jobid).$(StepId).$(class).out
# @ error = $(output).err
# @ environment = $KEPT; OWN=job $(jobid); \\
#   QUOTED="a;b";
# @ queue
cat; env; echo oops >&2
""", env={"KEPT": "yes", "DROPPED": "no"})
    step = fermi.json(f"tessera wait {job}")["jobs"][0]
    fed, *lines = fermi.read("work/probe.1.0.parallel.out").splitlines()
    seen = dict(line.split("=", 1) for line in lines)
    assert fed == "fed" and fermi.read("work/probe.1.0.parallel.out.err") == "oops\n"
    assert "DROPPED" not in seen and seen["LOADL_STEP_ID"].endswith(".1.0")
    assert len(seen["LOADL_BG_IOLINKS"].split(",")) >= 4 * 8
    assert seen.items() >= {
        "KEPT": "yes", "OWN": "job 1", "QUOTED": "a;b", "LOADL_JOB_NAME": "probe", "LOADL_STEP_NUMBER": "0",
        "LOADL_STEP_CLASS": "parallel", "LOADL_STEP_OWNER": step["user"], "LOADL_STEP_IN": "in",
        "LOADL_STEP_INITDIR": f"{fermi.folder}/work", "LOADL_BG_BLOCK": step["block"], "LOADL_BG_SIZE": "2048",
        "LOADL_BG_SHAPE": "1x1x2x2", "LOADL_BG_MPS": step["nodes"],
        "LOADL_BG_CONNECTIVITY": "Torus Torus Torus Torus"}.items()


def test_copy_all_copies_values_as_they_are_and_the_login_shell_runs_the_script(fermi):
    job = llsubmit(fermi, """# @ environment = COPY_ALL; !SECRET
# @ output = out
# @ queue
[[ -n $BASH ]] && echo "$PLAIN ${SECRET-unset}"
""", env={"PLAIN": "$(jobid)", "SECRET": "x", "SHELL": "/bin/bash"})
    fermi.run(f"tessera wait {job}")
    assert fermi.read("out") == "$(jobid) unset\n"


def test_classes_are_chosen_and_enforced(fermi):
    def job_file(*directives):
        return "".join(f"# @ {line}\n" for line in ["job_type = bluegene", "hold = user", *directives, "queue"])

    for directives, name, limit in [
            (["bg_size = 64"], "debug", 1800),
            (["bg_size = 64", "wall_clock_limit = 1:00:00"], "longdebug", 3600),
            (["bg_size = 1024", "wall_clock_limit = 30"], "parallel", 30),
            (["bg_size = 2560", "bg_connectivity = Torus"], "special", 6 * 3600),
            (["bg_size = 64", "class = KeyProject", "wall_clock_limit = unlimited"], "keyproject", 0)]:
        step = fermi.job(llsubmit(fermi, job_file(*directives)))
        assert (step["class"], step["time_limit"]) == (name, limit)
    for directives, status, cause in [
            (["bg_size = 512", "class = debug"], 4, "debug takes at most 128 nodes; the class longdebug would"),
            (["bg_size = 64", "class = debug", "wall_clock_limit = 31:00"], 4, "debug allows at most 00:30:00"),
            (["bg_size = 5120", "bg_connectivity = Torus", "class = parallel"], 4, "the class special would"),
            (["bg_size = 1536", "bg_connectivity = Torus"], 4, "this would run"),
            (["class = express"], 2, "there is no class 'express'")]:
        said = fermi.err("llsubmit -", status=status, input=job_file(*directives))
        assert re.search(r":\d+: ", said) and cause in said
    assert len(states(fermi)) == 5


def test_the_soft_limit_warns_and_the_hard_limit_ends(fermi):
    job = llsubmit(fermi, """# @ wall_clock_limit = 1
# @ queue
# @ wall_clock_limit = 600,1
# @ queue
exec sleep 600
""")
    hard, soft = fermi.json(f"tessera wait {job}", status=143)["jobs"]
    assert (hard["state"], soft["state"], soft["exit_status"]) == ("timeout", "failed", 128 + signal.SIGXCPU)


def test_llq_llhold_and_llcancel_print_what_scripts_parse(fermi):
    whole = "# @ job_type = bluegene\n# @ bg_size = 10000\n# @ queue\nsleep 600\n"
    running, waiting = llsubmit(fermi, whole), llsubmit(fermi, whole)
    user = fermi.await_state(running, "running")["user"]
    heading, rule, first, second, _, summary = fermi.out("llq").splitlines()
    assert heading.split() == ["Id", "Owner", "Submitted", "ST", "PRI", "Class", "Running", "On"]
    assert rule == "------------------------ ---------- ----------- -- --- ------------ -----------"
    assert re.fullmatch(rf"(\S+)\.1\.0 +{user} +\d+/\d+ +\d\d:\d\d R  50  special +\1", first)
    assert summary == "2 job step(s) in queue, 1 waiting, 0 pending, 1 running, 0 held, 0 preempted"
    assert "2 job step(s) in query" in fermi.out(f"llq -u nobody {user}")
    assert "no job status" in fermi.out("llq -u nobody") and "no job status" in fermi.out("llq -c debug")
    assert fermi.out("llq -b").splitlines()[2].split()[-3:] == ["10240", "1x5x2x2", "11111"]
    long = keys(fermi.out(f"llq -l {first.split()[0]}"))
    assert long.items() >= {"Status": "Running", "BG Size Requested": "10000", "BG Size Allocated": "10240",
                            "BG Shape Allocated": "1x5x2x2", "BG Connectivity Requested": "Mesh",
                            "BG Block Status": "Initialized", "BG Error Text": ""}.items()
    assert len(long["BG Midplane List"].split(",")) == 20

    name = second.split()[0]
    assert f"job {running}.0" in fermi.out(f"llq -s {name}").partition(f"EVALUATIONS FOR JOB STEP {name}")[2]
    for options, state in [("", "H"), ("-s", "HS"), ("-r", "S"), ("-r -s", "I")]:
        assert fermi.out(f"llhold {options} {name}") == "llhold: Hold command has been sent to the central manager.\n"
        assert states(fermi) == ["R", state]
    assert "running already" in fermi.err(f"llhold {running}", status=1)
    assert "there is no job 9" in fermi.err(f"llcancel {waiting} 9")
    assert fermi.out(f"llcancel -u {user}") == "llcancel: Cancel command has been sent to the central manager.\n"
    assert [fermi.await_state(job, "cancelled")["start_time"] > 0 for job in (running, waiting)] == [True, False]


def test_bad_files_name_their_line_and_queue_nothing(fermi):
    for text, line, cause in [
            ("# @ job_name = x\n", 1, "no queue statement"),
            ("#!/bin/sh\n# @ bg_sise = 64\n# @ queue\n", 2, "unknown keyword 'bg_sise'"),
            ("# @ bg_size = 64\n# @ queue\n", 1, "needs job_type = bluegene"),
            ("# @ queue\n# @ wall_clock_limit = 1h\n# @ queue\n", 2, "1h"),
            ("# @ queue\n# @ dependency = later == 0\n# @ queue\n", 2, "'later', which is no earlier step"),
            ("# @ output = $(nonsense)\n# @ queue\n", 1, "$(nonsense)"),
            ("# @ output = out # the log\n# @ queue\n", 1, "a comment needs a line of its own"),
            ("# @ queue\n# @ job_type = bluegene\n# @ bg_block = absent\n# @ queue\n", 3, "no block 'absent'"),
            ("# @ queue\n# @ comment = a \\\n", 2, "the file ends")]:
        fermi.write("bad.ll", text)
        said = fermi.err("llsubmit bad.ll")
        assert said.startswith(f"llsubmit: bad.ll:{line}: ") and cause in said
    assert fermi.json("tessera queue")["jobs"] == fermi.json("tessera history")["jobs"] == []


@pytest.mark.parametrize("name", sorted(path.name for path in EXAMPLES.iterdir()))
def test_files_mean_the_same_however_they_were_saved(site, name):
    clean = (EXAMPLES / name).read_text()
    machine = "fermi" if name.endswith(".ll") else "nvl72"

    def meaning(text):
        site.write(name, text)
        return site.json(f"tessera check --machine {machine} {name}")

    expected = meaning(clean)
    for saved in [clean.replace("\n", "\r\n"), "\ufeff" + clean, clean.replace("\n", " \t\n"), clean.rstrip("\n"),
                  clean.replace(" = ", "\t=\t").replace("#SBATCH ", "#SBATCH\t"), clean.replace("# @ ", "#@"),
                  re.sub(r"(?m)^(# @|#SBATCH).*", lambda line: line[0].replace(" ", "\u00a0"), clean),
                  re.sub(r"(?m)^# @ \w+", lambda keyword: keyword[0].upper(), clean)]:
        assert meaning(saved) == expected


def test_a_script_saved_on_windows_runs(fermi):
    job = llsubmit(fermi, "\ufeff#!/bin/sh\r\n# @ output = out\r\n# @ queue\r\nif true; then\r\n echo ran\r\nfi\r\n")
    fermi.run(f"tessera wait {job}")
    assert (fermi.folder / "out").read_bytes() == b"ran\n"


def test_llbgstatus_reports_the_machine_its_midplanes_and_its_blocks(fermi):
    fermi.run("tessera block create b64 --bg-size 64 --corner R11-M1-N14 && tessera block boot b64")
    summary = dict(zip(*(line.split() for line in fermi.out("llbgstatus").splitlines())))
    assert summary.items() >= {"Midplanes": "1x5x2x2", "Nodes": "10240", "Free": "10176"}.items()
    assert fermi.out("llbgstatus -M all").count("Midplane Location: ") == 20
    assert keys(fermi.out("llbgstatus -M r11-m1")).items() >= {
        "Midplane State": "Available", "In Use": "Yes", "ComputeBlock": "b64", "Number of IOLinks": "16"}.items()
    assert keys(fermi.out("llbgstatus -B b64"))["Node Board List"] == "R11-M1-N14,R11-M1-N15"

    fermi.run("tessera hw set R11-ID R11-M1-N02-J05 R20 error")
    assert keys(fermi.out("llbgstatus -M R11-M1")).items() >= {
        "Number of IOLinks": "8", "R11-M1-N02-J05 State": "Error"}.items()
    assert keys(fermi.out("llbgstatus -M R20-M0"))["Midplane State"] == "Error"
    assert "no midplane 'R99-M0'" in fermi.err("llbgstatus -M R99-M0")
