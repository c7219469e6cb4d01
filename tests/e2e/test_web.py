"""tessera web: what it serves and refuses over HTTP, and its page in Chromium."""
import http.client
import json
import socket
from pathlib import Path

import pytest
from prometheus_client.parser import text_string_to_metric_families

from browser import Browser
from harness import BUILD, eventually

MARKUP = '<img src=x onerror="window.broken=1"></td><script>window.broken=1</script>&amp;'
POWER = """
- resource: power
  mode: MODE_3
  layers:
    - {nodes: "gb[001-144]", count: 9000}
    - {nodes: "gb[001-018]", count: 1000, base: [{name: fans, value: 200}]}
    - {nodes: "gb[019-144]", count: 8000}
"""
# Three midplanes of a ring of four: the torus closes through the fourth.
RING = "--bg-shape 1x1x1x3 --bg-rotate false --bg-connectivity Torus --corner R00-M0"


class Web:
    def __init__(self, site):
        self.url = site.start("tessera web --port 0").stdout.readline().strip()
        self.port = int(self.url.rstrip("/").rpartition(":")[2])

    def request(self, target, method="GET", **options):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        connection.request(method, target, **options)
        response = connection.getresponse()
        response.text = response.read().decode()
        return response

    def api(self, target):
        response = self.request(f"/api/{target}")
        assert response.status == 200, response.text
        return json.loads(response.text)

    def connect(self):
        return socket.create_connection(("127.0.0.1", self.port), timeout=60)

    def status(self, request):
        with self.connect() as raw:
            raw.sendall(request)
            return int(raw.makefile("rb").readline().split()[1])


def samples(text):
    return {(sample.name, *(value for _, value in sorted(sample.labels.items()))): sample.value
            for family in text_string_to_metric_families(text) for sample in family.samples}


def runs_by_unit(view):
    return {name: run for panel in view["floor"]["panels"] for cell in panel["cells"]
            for name, run in zip(cell["units"].split(), (run for run in cell["runs"] for _ in range(run["count"])),
                                 strict=True)}


@pytest.fixture
def racks(site):
    """Job 1 has rack01 to itself, job 2 waits for it, and a node is down."""
    site.write("power.yaml", POWER)
    site.up("--machine nvl72 --resources-file power.yaml")
    site.submit("-N10 -w 'gb[001-010]' --exclusive=topo --resources power:80 -- sleep 600")
    site.submit("-N130 -- true")
    site.run("tessera hw set gb144 error")
    return site


@pytest.fixture(scope="module")
def chromium(tmp_path_factory):
    with Browser(tmp_path_factory.mktemp("profile")) as browser:
        yield browser


@pytest.fixture
def page(chromium):
    chromium.requests.clear()
    yield chromium
    chromium.open("about:blank")
    problems, chromium.problems = chromium.problems, []
    assert not problems


def test_it_listens_on_loopback_and_answers_only_to_its_own_names(site):
    web = Web(site)
    listening = [line.split()[1] for table in ("tcp", "tcp6") if (path := Path("/proc/net", table)).exists()
                 for line in path.read_text().splitlines() if line.split()[3] == "0A"]
    assert [local for local in listening if local.endswith(f":{web.port:04X}")] == [f"0100007F:{web.port:04X}"]
    for host in "localhost", "LOCALHOST:9000", "127.0.0.1:1", "[::1]", "[::1]:80":
        assert web.request("/", headers={"Host": host}).status == 200
    for host in "example.org", "localhost.example.org", "127.0.0.1.example.org:80", "localhost:80@example.org", "":
        assert {web.request(target, headers={"Host": host}).status for target in ("/", "/metrics")} == {403}
    assert web.status(b"GET / HTTP/1.0\r\n\r\n") == 403
    assert web.status(b"GET / HTTP/1.1\r\nHost: localhost\r\nHost: example.org\r\n\r\n") == 403
    assert "choose another with --port" in site.err(f"tessera web --port {web.port}", status=1)
    assert "--port" in site.err("tessera web --port 65536")


def test_it_only_reads_and_bounds_what_a_client_sends(fermi):
    web = Web(fermi)
    assert {web.request("/api/site", method).status for method in ("POST", "PUT", "DELETE", "OPTIONS")} == {405}
    head = web.request("/", "HEAD")
    assert int(head.headers["Content-Length"]) == len(web.request("/").text.encode())
    assert head.headers["Content-Security-Policy"].startswith("default-src 'none';")
    assert "unsafe" not in head.headers["Content-Security-Policy"]
    assert web.status(b"GET / HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n") == 400
    assert web.status(b"GET /" + b"a" * 33_000) == 431
    assert web.status(b"\x16\x03\x01 no HTTP\r\n\r\n") == 400
    assert {web.request(target).status for target in ("/../state/tessera.db", "/api/submit", "//page.js")} == {404}
    for target in ("job?name=%", "job?name=%zz", "job?name=7", "job?name=%ff%00", "block", "block?name=x", "hardware",
                   "hardware?name=R99", "layer?name=0", "layer?name=-1", "reservation?name=x", "queue?from=x"):
        assert web.request(f"/api/{target}").status == 400, target


def test_idle_clients_give_way_to_new_ones(site):
    web = Web(site)
    idle = [web.connect() for _ in range(200)]
    assert web.request("/").status == 200
    assert all(client.recv(1) == b"" for client in idle[:200 - 128])
    for client in idle:
        client.close()


def test_no_script_command_or_environment_is_served(fermi):
    fermi.write("job.sh", "#!/bin/sh\n#SBATCH -N 512\n#SBATCH --export=ALL,KEY=hush\nsleep 600 # hush\n")
    fermi.submit("job.sh -- hush", env={"TOKEN": "hush"})
    fermi.submit("--bg-size 512 --hold -- echo hush")
    fermi.run(f"tessera wait {fermi.submit('--bg-size 512 -- sh -c false hush')}", status=1)
    web = Web(fermi)
    views = [web.api(target) for target in ("site", "block?name=job-1-0-1")]
    views += [web.api(f"job?name={number}") for number in (1, 2, 3)]
    lists = [web.api(f"queue?list={name}") for name in ("running", "waiting", "ended")]
    assert [[job["id"] for job in each["jobs"]] for each in lists] == [[1], [2], [3]]
    assert "hush" not in json.dumps(views + lists) + web.request("/metrics").text


def test_the_floor_has_each_units_state_owner_and_load(racks):
    web = Web(racks)
    view = web.api("site?resource=power")
    runs = runs_by_unit(view)
    assert [runs[f"gb{node:03}"]["state"] for node in range(1, 145)] == (
        ["busy"] * 10 + ["blocked"] * 8 + ["free"] * 125 + ["down"])
    assert view["floor"]["owners"][runs["gb010"]["owner"]]["job"] == "1.0"
    assert (runs["gb018"]["load"], runs["gb019"]["load"]) == (1, 0)
    assert [(each["layer_count"], each["full_layers"]) for each in view["resources"]] == [(3, 1)]
    assert web.api("hardware?name=rack02")["units"].split() == [f"gb{node:03}" for node in range(19, 37)]
    assert [item["location"] for item in web.api("hardware?name=rack08")["faults"]] == ["gb144"]
    assert web.api("queue")["reasons"] == racks.json("tessera why 2")["jobs"]


def test_metrics(racks):
    found = samples(Web(racks).request("/metrics").text)
    assert found == samples(racks.out("tessera web --metrics"))
    assert found.items() >= {
        ("tessera_up",): 1, ("tessera_largest_job_nodes", "nvl72"): 125,
        ("tessera_nodes", "nvl72", "busy"): 10, ("tessera_nodes", "nvl72", "blocked"): 8,
        ("tessera_nodes", "nvl72", "down"): 1, ("tessera_nodes", "nvl72", "drained"): 0,
        ("tessera_jobs", "nvl72", "queued"): 1, ("tessera_jobs", "nvl72", "held"): 0,
        ("tessera_job_nodes", "nvl72", "queued"): 130,
        ("tessera_oldest_job_submit_time_seconds", "nvl72", "queued"): racks.job(2)["submit_time"],
        ("tessera_resource_used", "gb[001-018]", "nvl72", "power"): 1000,
        ("tessera_resource_limit", "gb[001-144]", "nvl72", "power"): 9000,
        ("tessera_hardware_faults", "node", "nvl72", "error"): 1}.items()


def test_it_follows_a_reload_and_tells_two_machines_with_the_same_locations_apart(fermi):
    web = Web(fermi)
    on_fermi = web.api("hardware?name=B_R00-M0")["cables"]
    fermi.run("tessera reload --machine fermi=mira --machine other=fermi")
    assert web.api("hardware?name=B_R00-M0&partition=other")["cables"] == on_fermi
    peer = fermi.json("tessera hw list -p fermi --prefix B_R00-M0")["items"][0]["peer"]
    assert web.api("hardware?name=B_R00-M0&partition=fermi")["cables"][0]["to"] == peer != on_fermi[0]["to"]


def colour_at(page, x, y):
    return page.value(f"""(() => {{
        const canvas = document.querySelector("canvas"), box = canvas.getBoundingClientRect();
        return [...canvas.getContext("2d").getImageData({x} - box.x, {y} - box.y, 1, 1).data];
    }})()""")


def find(page, name):
    page.enter("#find", name)
    page.await_text("#subject h2", name)


def test_markup_stays_text_and_nothing_is_loaded_from_elsewhere(fermi, page):
    env = {"TEXT": MARKUP}
    fermi.run('tessera hw set R41-M1-N15 error --reason "$TEXT"', env=env)
    fermi.submit('--bg-size 8192 -J "$TEXT" -- sleep 600', env=env)
    fermi.submit('--bg-size 8192 -J "$TEXT" -- true', env=env)
    web = Web(fermi)
    page.open(web.url)
    for place in "#jobs", "#faults", "#events":
        page.await_text(place, MARKUP)
    assert fermi.json("tessera why 2")["jobs"][0]["reason"] in page.text("#jobs")
    page.press("#jobs tbody tr")
    page.await_text("#subject", MARKUP)
    page.press("#subject dd a")  # the job in the way
    page.await_text("#subject h2", "Job 1")
    find(page, "R41-M1-N15")
    page.point(*page.middle(".ring"))
    page.await_text("#tip", MARKUP)
    page.open(f"{web.url}#block={MARKUP[:40]}")
    page.await_text("#subject", "there is no block '<img")
    assert page.value("[window.broken, document.images.length, document.scripts.length]") == [None, 1, 1]
    assert page.requests and all(url.startswith(web.url) for url in page.requests)


def test_a_chosen_block_shows_its_cables_and_pass_through(site, page):
    site.up("--machine mira")
    site.run(f"tessera block create ring {RING} && tessera block boot ring && tessera hw set A_R2F-M1 error")
    block = site.json("tessera block show ring")["blocks"][0]
    page.open(Web(site).url)
    page.await_text("#blocks", "ring")
    assert page.each(".cable", "e.dataset.name") == ["A_R2F-M1"]
    page.press("#blocks a")
    page.await_text("#subject", "pass-through")
    assert page.each(".cable:not(.broken)", "e.dataset.name") == block["wires"].split(",")
    ends = {item["parent"] for item in site.json("tessera hw list --kind cable")["items"]
            if item["location"] in block["wires"]}
    [passed] = ends - set(block["nodes"].split(","))
    page.point(*page.middle(".pass"))
    page.await_text("#tip", passed)
    page.press("#subject input")
    assert page.each(".cable:not(.broken)") == []


def test_racks_show_blocked_nodes_layers_and_reservations(racks, page):
    racks.run("tessera reserve --name course -N18 -w 'gb[019-036]' --duration 60")
    page.open(Web(racks).url)
    page.await_text("#legend", "blocked 8")
    page.await_text("#resources", "1,000 / 1,000")
    find(page, "gb011")
    x, y = page.middle(".ring")
    assert colour_at(page, x - 8, y - 8) == [0x57, 0x61, 0x6F, 255]
    page.value("location.hash += '&resource=power'")
    page.await_text("#legend", "full")
    assert colour_at(page, x - 8, y - 8) == [0x4B, 0x11, 0x70, 255]
    page.press("#resources a")
    page.await_text("#subject", "9,000")
    assert page.each("#subject dd a") == ["1"]  # the job in that layer
    page.press("#reservations a")
    page.await_text("#subject", "gb[019-036]")


def test_a_job_is_found_on_another_partitions_planes(site, page):
    site.up("--machine fermi --machine cube=ghc:4x4x3")
    site.submit("-p cube -N2 -- sleep 600")
    page.open(Web(site).url)
    page.await_text("#summary", "10,240")
    find(page, "1")
    page.await_text("#summary", "48 nodes")
    assert len(page.each(".ring")) == 2
    page.point(*page.middle(".ring"))
    page.await_text("#tip", "job 1 of")


def test_18432_nodes_fit_on_a_screen_and_a_long_queue_has_pages(site, page):
    site.up("--machine nvl72:1024")
    last = runs_by_unit((web := Web(site)).api("site")).popitem()[0]
    site.run(f"{BUILD}/libexec/tessera/slurm/sbatch -N4 --hold --array=0-119 --wrap true")
    site.run(f"tessera hw set {last} error")
    page.open(web.url)
    page.await_text("#lists", "120")
    assert page.each("#scroller", "[e.scrollWidth - e.clientWidth, e.scrollHeight - e.clientHeight]") == [[0, 0]]
    find(page, last)
    for _ in range(3):  # it stays in view
        assert colour_at(page, *page.middle(".ring"))[0] >= 0xE0
        page.point(*page.middle(".ring"))
        assert page.text("#tip").startswith(last)
        page.press("#zoom-in")
    for button, steps in ("#later", range(50, 100)), ("#later", range(100, 120)), ("#earlier", range(50, 100)):
        page.press(button)
        eventually(lambda: page.each("#jobs tbody tr", "e.dataset.job") == [f"1.{step}" for step in steps])


def test_it_says_when_the_daemon_is_gone_and_finds_the_next(fermi, page):
    web = Web(fermi)
    page.open(web.url)
    page.await_text("#pulse", "live")
    fermi.crash()
    assert web.request("/api/site").status == 503
    assert samples(web.request("/metrics").text) == {("tessera_up",): 0}
    page.await_text(".stale #pulse", "no daemon answers")
    fermi.up()
    fermi.submit("--bg-size 512 --hold -J afterwards -- true")
    page.await_text("body:not(.stale) #jobs", "afterwards")


def test_an_ended_job_can_be_chosen_from_one_users_list(fermi, page):
    number = fermi.submit("--bg-size 512 -- sh -c 'exit 7'")
    job = fermi.await_state(number, "failed")
    page.open(f"{Web(fermi).url}#list=ended&user=nobody")
    page.await_text("#jobs", "No jobs")
    page.enter("#user", job["user"])
    page.await_text("#jobs", "exit status 7")
    page.press("#jobs tbody tr")
    page.await_text("#subject", job["nodes"])
