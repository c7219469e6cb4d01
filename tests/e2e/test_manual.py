"""The manual's commands run as shown, its links lead somewhere, and every --help has an example."""
import re
import shutil

import pytest

from harness import BUILD, SOURCE

PAGES = [SOURCE / "README.md", *sorted((SOURCE / "docs").glob("*.md"))]
# Samples that name a user, a host or a date differ from run to run.
VARYING = re.compile(r"\b(alice|bob|fen1)\b|\d{4}-\d\d-\d\d")
PROGRESS = re.compile(r" *\d+\.\d\d s  ")  # which only a slow run shows


def commands_of(page):
    """Each command of the page's console blocks, with its exit status and the sample of its output."""
    for block in re.findall(r"^```console\n(.*?)^```", page.read_text(), re.M | re.S):
        for entry in re.split(r"^\$ ", block, flags=re.M)[1:]:
            lines = iter(entry.splitlines())
            command = next(lines)
            while command.endswith("\\"):
                command += "\n" + next(lines)
            status = re.search(r"# exits (\d+)$", command)
            if here := re.search(r"<<\s*'?(\w+)", command):
                command = "\n".join([command, *iter(lines.__next__, here[1]), here[1]])
            yield command, int(status[1]) if status else 0, "\n".join(lines)


def words_by_line(text):
    return [line.split() for line in text.strip().splitlines() if not PROGRESS.match(line)]


@pytest.mark.parametrize("page", [page for page in PAGES if any(commands_of(page))], ids=lambda page: page.name)
def test_a_pages_commands_run_and_print_what_it_shows(site, page):
    for folder in "configs", "examples":
        shutil.copytree(SOURCE / folder, site.folder / folder)
    commands = list(commands_of(page))
    script = [f"{{ {command}\n}} >.out{i} 2>&1; echo $? >.status{i}" for i, (command, _, _) in enumerate(commands)]
    site.write("page.sh", "\n".join(["set -o pipefail", *script]))
    site.run("bash page.sh")
    for i, (command, status, sample) in enumerate(commands):
        output = site.read(f".out{i}")
        assert int(site.read(f".status{i}")) == status, f"{command}\n{output}"
        if sample and not VARYING.search(sample):
            assert words_by_line(output) == words_by_line(sample), command


def test_links_lead_somewhere_and_the_readme_lists_every_page():
    for page in PAGES:
        prose = re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name}: {path}"
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M) if anchor else [""]
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings], page.name
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in PAGES[0].read_text()] == []


def test_every_help_has_an_example(site):
    commands = [str(path) for folder in ("bin", "libexec/tessera/slurm") for path in (BUILD / folder).iterdir()]
    for command in commands:
        text = site.out(f"{command} --help")
        assert "Example" in text, command
        if listed := re.search(r"^Commands, each with its own --help:\n(.*?)\n\n", text, re.M | re.S):
            commands += [f"{command} {line.split()[0]}" for line in listed[1].splitlines()]
    assert len(commands) > 50 and site.out("tessera help hw set") == site.out("tessera hw set --help")


def test_the_demo_runs_and_cleans_up(site):
    shown = site.out(f"mkdir scratch; TMPDIR=$PWD/scratch {SOURCE}/examples/demo.sh")
    assert all(f"({kind})" in shown for kind in ("bgq", "ghc", "block")) and "2x2x4x2x2" in shown
    assert not any((site.folder / "scratch").iterdir())
