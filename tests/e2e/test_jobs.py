"""Tessera's own commands for jobs: submit, queue, history, wait, cancel, hold and release."""
import csv
import io
import shlex


def ids(site, command):
    return [job["id"] for job in site.json(f"tessera {command}")["jobs"]]


def test_a_command_runs_with_its_words_its_environment_and_its_status(fermi):
    script = 'printf "[%s]" "$@" "$WORD"; echo oops >&2; exit 5'
    job = fermi.submit(f"--bg-size 513 -- sh -c '{script}' sh 'a b' '' '$HOME' --hold", env={"WORD": "w"})
    assert fermi.json(f"tessera wait {job}", status=5)["jobs"][0].items() >= {
        "state": "failed", "exit_status": 5, "node_count": 1024, "name": "sh"}.items()
    assert fermi.read(f"tessera-{job}.out") == "[a b][][$HOME][--hold][w]oops\n"


def test_a_job_that_cannot_start_says_why(fermi):
    for words, status, cause in [("-- ./absent", 127, "./absent"), ("-o absent/out -- true", 1, "absent/out")]:
        assert cause in fermi.err(f"tessera wait {fermi.submit(words)}", status=status)


def test_the_command_line_wins_over_the_file(fermi):
    fermi.write("job.ll", "# @ job_name = old\n# @ job_type = bluegene\n# @ bg_shape = 1x1x2x2\n# @ output = out\n"
                          "# @ queue\necho \"$LOADL_BG_SIZE $1\"\n")
    job = fermi.submit("--bg-size 128 --time 0:45 -J new job.ll -- word")
    ended = fermi.json(f"tessera wait {job}")["jobs"][0]
    assert (ended["name"], ended["time_limit"], fermi.read("out")) == ("new", 45, "128 word\n")


def test_jobs_are_held_released_cancelled_and_listed(fermi):
    running = fermi.submit("--bg-size 512 -- sleep 600")
    held = fermi.submit("--hold -- true")
    after = fermi.submit(f"-d afterok:{held} -- true")
    never = fermi.submit(f"-d 'job:{held} != 0' -- true")
    later = fermi.submit("--begin now+1hour -- true")
    fermi.await_state(running, "running")
    assert ids(fermi, "queue --status deferred") == [after, never, later]
    assert ids(fermi, "queue --class longdebug") == [running] and ids(fermi, "queue --user nobody") == []
    lines = fermi.out("tessera queue").splitlines()
    assert [line.split("  ")[-1] for line in lines] == [
        "WHERE OR WHY", fermi.job(running)["nodes"], "user hold", "until 2 == 0", "until 2 != 0", "start time"]

    fermi.run(f"tessera hold --system {held} && tessera release {held}")
    assert fermi.job(held)["state"] == "held"
    fermi.run(f"tessera release --system {held} && tessera wait {held} {after}")
    assert "did not run" in fermi.err(f"tessera wait {never}", status=1)

    assert "has ended already" in fermi.err(f"tessera cancel {held}", status=1)
    assert fermi.out(f"tessera cancel {running},{held} {later}") == f"Cancelled {running}.0 {later}.0\n"
    assert "cancelled by" in fermi.err(f"tessera wait {running}", status=143)
    assert ids(fermi, "queue") == [] and ids(fermi, "history --last 2") == [never, later]
    assert ids(fermi, "history --status cancelled") == [running, later]


def test_bad_usage_queues_nothing(fermi):
    for words, cause in [("", "give one job file"), ("absent.ll", "absent.ll"), ("--time 1h -- true", "1h"),
                         ("--bg-size 64 --bg-shape 1x1x1x1 -- true", "exclude"), ("-p absent -- true", "absent"),
                         ("-d afterok:99 -- true", "job 99"), ("--begin someday -- true", "someday"),
                         ("--block b --bg-size 64 -- true", "excludes"), ("--class $'\\xff' -- true", "UTF-8")]:
        assert cause in fermi.err(f"tessera submit {words}")
    for command in ["cancel", "cancel ''", "wait 99", "hold x", "queue --status sleeping"]:
        fermi.run(f"tessera {command}", status=2)
    assert ids(fermi, "queue") == ids(fermi, "history") == []


def test_names_and_comments_stay_text(fermi):
    """In a shell, in SQL, on a terminal and in a spreadsheet."""
    fermi.env["PATH"] += ":" + fermi.out("tessera slurm-path").strip()
    name = """=1+1,"x"'; DROP TABLE jobs; -- $(touch made) `touch made` {} %s é"""
    escape = "\x1b]0;title\x07\x9b\nforged"
    fermi.run(f"sbatch --wait -o out -J {shlex.quote(name)} --wrap 'printf %s \"$SLURM_JOB_NAME\"'")
    assert fermi.read("out") == name and not (fermi.folder / "made").exists()
    assert fermi.job(1)["name"] == name
    assert list(csv.reader(io.StringIO(fermi.out("tessera hw query --csv 'SELECT name FROM jobs'")))) == [
        ["name"], ["'" + name]]

    fermi.run(f"sbatch -J '{escape}' --comment '{escape}' --wrap 'sleep 600'")
    fermi.run(f"tessera hw set R40 drained --reason '{escape}' && tessera service open R41 --reason '{escape}'")
    fermi.await_state(2, "running")
    for command in ["tessera queue", "tessera queue -l", "tessera show", "tessera events", "tessera service list",
                    "tessera hw show R40", "llq -l", "llq -f %jn", "squeue -o '%j %k'", "scontrol show job", "sinfo -R",
                    "tessera hw query \"SELECT char(27) || ']0;title'\""]:
        shown = fermi.out(command)
        assert "]0;title" in shown and not set(shown) & set("\x1b\x07\x9b") and "\nforged" not in shown, command
