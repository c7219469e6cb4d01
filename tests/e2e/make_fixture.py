"""Adds a database of the present format, with a row in every table, to tests/data/databases."""
import contextlib
import gzip
import json
import sqlite3
import tempfile
import time

from harness import SOURCE, Site
from wire import insist, pb, submission

SITE = """
machines: [{machine: "bgq:1x1x1x2", name: bg}, {machine: "ghc:2x3", name: cube}, {machine: "nvl72:2", name: gpu,
           resources: power.yaml}]
partitions: [{name: cube, cores_per_node: 4, share_nodes: true}]
classes: [{name: any, priority: 3}]
"""
QUESTIONS = ["queue", "history", "block list", "hw list --status error,drained,service", "service list",
             "hw query 'SELECT machine, counter, count FROM counts'",
             "hw query 'SELECT name, wires, needs, charges FROM blocks'",
             "hw query 'SELECT machine, uid, node_seconds, time FROM usage'",
             "hw query 'SELECT name, user, users, start_time, end_time, nodes FROM reservations'",
             "hw query 'SELECT block, executable, ranks, exit_status FROM runs'",
             "hw query \"SELECT kind, subject, text FROM events WHERE kind <> 'daemon'\""]

with tempfile.TemporaryDirectory(prefix="site") as folder, Site(folder) as site:
    site.write("site.yaml", SITE)
    site.write("power.yaml", "- {resource: power, mode: MODE_3, layers: [{nodes: 'gb[001-036]', count: 1000}]}")
    site.run("""set -e
        tessera up --config site.yaml
        tessera wait $(tessera submit --parsable -p gpu -N8 --segment 4 -L power:10 -- sleep 1)
        tessera wait $(tessera submit --parsable -p cube -n2 --name "it's é" -- false) || true
        tessera cancel $(tessera submit --parsable --hold --bg-size 512 -- true)
        tessera block create wide --bg-size 1024 --bg-connectivity Torus --users ada,bob
        tessera block boot wide
        runjob --block wide --np 2 : /bin/true
        tessera block create idle -p cube -N2
        tessera block create capped -p gpu -N4 -L power:25
        tessera block boot capped
        tessera hw set-count power 900
        tessera hw set gb036 error --reason fan
        tessera service open gb035
        tessera service prepare 1""")
    step = pb.Step(request="-p cube -N1", hold=True, time_limit=60,
                   launch=pb.Launch(common_script=True, common_environment=True))
    common = pb.Launch(script=b"#!/bin/sh\nexit $STATUS\n", environment=[b"STATUS=17"])
    for job in [pb.Submit(name="exits-17", steps=[step, step], common=common),
                submission(request="--bg-size 512", dependency="job:4 == 0", time_limit=60),
                submission(request="-p gpu -N36", time_limit=60)]:
        assert insist(site, submit=job).submitted.id
    booking = pb.Reserve(name="far", request="-p gpu -N4", start_time=int(time.time()) + 9999, duration=600,
                         users=["ada"])
    assert insist(site, reserve=booking).reservations.reservations
    site.run("tessera down")
    with contextlib.closing(sqlite3.connect(site.state / "tessera.db")) as database, database:
        database.execute("UPDATE reservations SET start_time = 4e9, end_time = 4e9 + 600")  # so that it never passes
    site.up()
    answers = {f"tessera {question}": site.json(f"tessera {question}") for question in QUESTIONS}
    site.run("tessera backup copy.db")
    with contextlib.closing(sqlite3.connect(site.folder / "copy.db")) as database:
        (version,) = database.execute("PRAGMA user_version").fetchone()
    fixture = SOURCE / f"tests/data/databases/format-{version}.json"
    with open(fixture, "x") as file:
        print("{", ",\n".join(": ".join(map(json.dumps, item)) for item in answers.items()), "}", sep="\n", file=file)
    fixture.with_suffix(".db.gz").write_bytes(gzip.compress((site.folder / "copy.db").read_bytes(), mtime=0))
