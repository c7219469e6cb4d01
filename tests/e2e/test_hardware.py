"""The operator's commands for hardware: hw, service, events and show."""
import pytest


@pytest.fixture
def mixed(site):
    site.up("--machine fermi --machine gpu=nvl72 --machine ghc=ghc:4x4")
    return site


def locations(site, options):
    return [item["location"] for item in site.json(f"tessera hw list {options}")["items"]]


def test_the_inventory_is_listed_filtered_and_queried(mixed):
    assert locations(mixed, "--kind midplane r1") == ["R10-M0", "R10-M1", "R11-M0", "R11-M1"]
    assert len(locations(mixed, "--kind node-board --prefix R00-M1")) == 16
    assert len(locations(mixed, "-p ghc --kind link")) == 48 and len(locations(mixed, "-p gpu --kind block")) == 8
    assert locations(mixed, "--status error") == []
    assert "the kinds are" in mixed.err("tessera hw list --kind cabel")
    assert "R20-M0" in mixed.out("tessera hw show b_r00-m0")
    assert "no hardware at" in mixed.err("tessera hw show R99")

    count = "SELECT machine, count(*) AS nodes, NULL AS none FROM hardware WHERE kind = 'node' GROUP BY 1"
    assert mixed.json(f'tessera hw query "{count}"') == {
        "columns": ["machine", "nodes", "none"],
        "rows": [["fermi", 10240, None], ["ghc", 16, None], ["gpu", 144, None]]}
    assert mixed.out(f'tessera hw query --csv "{count}"').splitlines()[:2] == ["machine,nodes,none", "fermi,10240,"]
    assert "only read" in mixed.err("tessera hw query 'DELETE FROM hardware'")


def test_a_fault_is_previewed_set_and_repaired(fermi):
    again = fermi.submit("--bg-size 512 --corner R00-M0 -- sleep 600")
    once = fermi.submit("--bg-size 512 --corner R00-M1 --no-requeue -- sleep 600")
    spared = fermi.submit("--bg-size 512 --corner R01-M0 -- sleep 600")
    fermi.run("tessera block create b --bg-size 128 --corner R20-M0-N00 && tessera block boot b")
    fault = "tessera hw set R00-M0-N04 R00-M1-N00-J03 R20-ID error --reason 'water'"
    preview = fermi.json(f"{fault} --dry-run")
    assert (preview["requeued"], preview["failed"], preview["blocks"]) == (["1.0"], ["2.0"], ["b"])
    assert locations(fermi, "--status error") == []
    assert fermi.json(fault) == preview
    assert "water" in fermi.await_state(once, "node_fail")["reason"]
    fermi.await_state(again, "queued")
    assert fermi.job(spared)["state"] == "running"
    assert "R00-M0-N04 (error)" in fermi.out("tessera hw show R00-M0-N04-J09")

    assert fermi.json("tessera hw set --from error available")["usable_nodes_after"] == 10240
    assert fermi.await_state(again, "running")["attempt"] == 2


def test_a_drain_lets_jobs_finish_and_starts_no_other(mixed):
    running = mixed.submit("-p gpu -w gb001 -- sleep 600")
    assert mixed.json("tessera hw drain 'gb[001-002]'")["requeued"] == []
    waiting = mixed.submit("-p gpu -w gb002 -- true")
    assert [mixed.job(job)["state"] for job in (running, waiting)] == ["running", "queued"]
    assert "gpu (block): 144 nodes, 142 free" in mixed.out("tessera show gpu")
    mixed.run(f"tessera hw set gb002 available && tessera wait {waiting}")
    for words in ["gb002", "gb002 broken", "gb002 gb999 error", "error", "--kind node gb002 error",
                  "-p ghc gb002 error"]:
        mixed.run(f"tessera hw set {words}", status=2)
    assert locations(mixed, "--status drained,error") == ["gb001"]


def test_a_service_action_is_reported_and_logged(fermi):
    assert fermi.out("tessera service open R00-M0-N04 --reason fan") == "Service action 1 on R00-M0-N04 is open\n"
    assert "cannot be ended" in fermi.err("tessera service end 1", status=1)
    assert "10240 -> 10208" in fermi.out("tessera service prepare 1")
    assert locations(fermi, "--status service") == ["R00-M0-N04"]
    assert fermi.json("tessera service list")["actions"][0].items() >= {"state": "prepared", "reason": "fan"}.items()
    assert "10208 -> 10240" in fermi.out("tessera service end 1 && tessera service close 1")

    logged = fermi.json("tessera events")["events"]
    assert fermi.json(f"tessera events --after {logged[-3]['id']}")["events"] == logged[-2:]
    assert fermi.out("tessera events --last 1").split()[2:] == ["service", "R00-M0-N04", "action", "1", "closed"]


def test_a_count_changes_while_jobs_run(site):
    site.write("resources.yaml", "- {resource: power, mode: MODE_3, layers: [{nodes: 'gb[001-144]', count: 100}]}\n")
    site.up("--machine nvl72 --resources-file resources.yaml")
    first, second = (site.submit("-N 2 --resources power:40 -- sleep 600") for _ in range(2))
    assert [site.job(job)["state"] for job in (first, second)] == ["running", "queued"]
    site.run("tessera hw set-count power 160")
    site.await_state(second, "running")
    assert site.out("tessera hw resources").splitlines()[1].split() == [
        "nvl72", "power", "3", "160", "0", "160", "gb[001-144]"]


def test_show_draws_with_and_without_colour(fermi):
    fermi.submit("--bg-size 512 -J drawn -- sleep 600")
    plain = fermi.out("tessera show")
    assert "9728 free" in plain and "job 1 drawn" in plain and plain.count("AAAAAAAA") == 2 and "\x1b" not in plain
    assert "\x1b[" in fermi.out("tessera show --color")


def test_a_long_listing_is_one_json_object_with_every_item(fermi):
    listed = [[item["location"]] for item in fermi.json("tessera hw list")["items"]]
    assert listed == fermi.json("tessera hw query 'SELECT location FROM hardware ORDER BY rowid'")["rows"]
    assert len(listed) > 10240
