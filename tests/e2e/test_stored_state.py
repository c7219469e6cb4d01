"""The database: what opens, what is refused, the audit and the backup."""
import contextlib
import gzip
import json
import sqlite3

import pytest

from harness import SOURCE, eventually

RELEASES = sorted((SOURCE / "tests/data/databases").glob("*.db.gz"))


def edit(site, statements):
    with contextlib.closing(sqlite3.connect(site.state / "tessera.db")) as database:
        database.executescript(statements)


def within(old, new):
    """Whether `new` says all that `old` does. A later version may say more of each thing."""
    if isinstance(old, dict):
        return all(key in new and within(value, new[key]) for key, value in old.items())
    if isinstance(old, list):
        return len(old) == len(new) and all(map(within, old, new))
    return old == new


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_the_database_of_every_release_opens_whole(site, release):
    site.state.mkdir()
    site.write("state/tessera.db", gzip.decompress(release.read_bytes()), 0o600)
    site.up()
    answers = json.loads(release.with_name(release.name.replace(".db.gz", ".json")).read_text())
    for command, answer in answers.items():
        assert within(answer, site.json(command)), command
    site.run("tessera audit")
    held = next(job["id"] for job in answers["tessera queue"]["jobs"] if job["name"] == "exits-17")
    site.run(f"tessera release {held} && tessera wait {held}", status=17)


def test_the_present_format_has_a_fixture(fermi):
    with contextlib.closing(sqlite3.connect(fermi.state / "tessera.db")) as database:
        (version,) = database.execute("PRAGMA user_version").fetchone()
    assert f"format-{version}.db.gz" in [release.name for release in RELEASES]


def test_the_manual_names_every_table_and_column(fermi):
    manual = (SOURCE / "docs/database.md").read_text()
    with contextlib.closing(sqlite3.connect(fermi.state / "tessera.db")) as database:
        names = database.execute("SELECT t.name, c.name FROM sqlite_schema t, pragma_table_info(t.name) c").fetchall()
    assert names and [(table, column) for table, column in names
                      if f"`{table}`" not in manual or f"`{column}`" not in manual] == []


@pytest.mark.parametrize("statement, complaint", [("PRAGMA user_version = 99", "newer Tessera"),
                                                  ("PRAGMA application_id = 1", "not a database of Tessera's")])
def test_a_foreign_database_is_refused_untouched(fermi, statement, complaint):
    fermi.run("tessera down")
    edit(fermi, statement)
    before = (fermi.state / "tessera.db").read_bytes()
    assert complaint in fermi.err("tessera up", status=1)
    assert (fermi.state / "tessera.db").read_bytes() == before


@pytest.mark.parametrize("table", ["sqlite_schema", "live_jobs", "launches", "hardware"])
def test_a_damaged_database_is_named_and_serves_nobody(fermi, table):
    fermi.run("tessera submit --hold --bg-size 512 -- true; tessera down")
    path = fermi.state / "tessera.db"
    with contextlib.closing(sqlite3.connect(path)) as database:
        (page,) = database.execute("SELECT coalesce(max(rootpage), 1) FROM sqlite_schema WHERE name = ?",
                                   [table]).fetchone()
    with open(path, "r+b") as file:
        file.seek((page - 1) * 4096 + (100 if page == 1 else 0))
        file.write(b"\xff" * 200)
    assert str(path) in fermi.err("tessera up", status=1)
    fermi.run("tessera audit", status=1)
    fermi.run("tessera submit --bg-size 512 -- true", status=1)


@pytest.mark.parametrize("statement, complaint", [
    ("UPDATE blocks SET nodes = (SELECT nodes FROM blocks WHERE name = 'a') WHERE name = 'b'", "held by both"),
    ("UPDATE blocks SET wires = '' WHERE name = 'wide'", "breaks a rule"),
    ("UPDATE hardware SET status = 'error' WHERE location = 'R00-M0-N03'", "has failed"),
    ("UPDATE live_jobs SET state = 'running', start_time = submit_time", "no block holds"),
    ("DELETE FROM launches", "no script"),
    ("DELETE FROM live_jobs WHERE key >> 20 = 1", "ids are missing"),
])
def test_the_audit_finds_a_broken_rule(fermi, statement, complaint):
    fermi.run("""set -e
        tessera block create a --bg-size 512 --corner R00-M0; tessera block create b --bg-size 512 --corner R00-M1
        tessera block create wide --bg-size 1024 --corner R20-M0
        for block in a b wide; do tessera block boot $block; tessera submit --hold --bg-size 512 -- true; done
        tessera down; tessera audit""")
    edit(fermi, statement)
    assert complaint in fermi.out("tessera audit", status=1)
    (fermi.state / "tessera.db").unlink()


def test_a_backup_of_a_busy_daemon_is_a_whole_state(fermi):
    fermi.submit("--hold --name first --bg-size 512 -- true")
    load = fermi.start("sh -c 'until [ -e enough ]; do tessera submit --hold --bg-size 512 -- true; done >/dev/null'")
    fermi.run("mkdir copy && tessera backup copy && touch enough && tessera audit copy/tessera.db")
    load.wait()
    assert (fermi.folder / "copy/tessera.db").stat().st_mode & 0o077 == 0
    assert "exists already" in fermi.err("tessera backup copy")
    listed = fermi.out("export TESSERA_STATE=copy; tessera up && tessera queue --json; tessera down")
    assert json.loads(listed)["jobs"][0]["name"] == "first"


def test_a_restored_backup_starts_no_job_again(fermi):
    number = fermi.submit("--bg-size 512 -- sh -c 'echo started >> starts; sleep 600'")
    eventually(lambda: fermi.read("starts"))
    fermi.run("mkdir copy && tessera backup copy")
    listed = fermi.out(f"export TESSERA_STATE=copy; tessera up; tessera history --json {number}; tessera down --cancel")
    assert json.loads(listed)["jobs"][0]["state"] == "lost" and fermi.read("starts") == "started\n"
