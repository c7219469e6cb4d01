"""The manual's commands run, its links lead somewhere, and every --help has an example."""
import re
import shutil

import pytest

from harness import BUILD, SOURCE

PAGES = [SOURCE / "README.md", *sorted((SOURCE / "docs").glob("*.md"))]


def commands_of(page):
    """Each command of the page's console blocks with its exit status. Other lines there are sample output."""
    for block in re.findall(r"^```console\n(.*?)^```", page.read_text(), re.M | re.S):
        lines = iter(block.splitlines())
        for line in lines:
            if not line.startswith("$ "):
                continue
            command = line[2:]
            while command.endswith("\\"):
                command += "\n" + next(lines)
            status = re.search(r"# exits (\d+)$", command)
            if here := re.search(r"<<\s*'?(\w+)", command):
                command = "\n".join([command, *iter(lines.__next__, here[1]), here[1]])
            yield command, int(status[1]) if status else 0


@pytest.mark.parametrize("page", [page for page in PAGES if any(commands_of(page))], ids=lambda page: page.name)
def test_a_pages_commands_run(site, page):
    for folder in "configs", "examples":
        shutil.copytree(SOURCE / folder, site.folder / folder)
    script = [f"{command}\ns=$?; [ $s = {status} ] || {{ echo \"command {i} exits $s\" >&2; exit 1; }}"
              for i, (command, status) in enumerate(commands_of(page))]
    site.write("page.sh", "\n".join(["set -o pipefail", *script]))
    site.run("bash -v page.sh > log 2>&1 || { tail -n 20 log; exit 1; }")


def test_links_lead_somewhere_and_the_readme_lists_every_page():
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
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
    assert len(commands) > 50


def test_the_demo_runs_and_cleans_up(site):
    shown = site.out(f"mkdir scratch; TMPDIR=$PWD/scratch {SOURCE}/examples/demo.sh")
    assert all(f"({kind})" in shown for kind in ("bgq", "ghc", "block")) and "2x2x4x2x2" in shown
    assert not any((site.folder / "scratch").iterdir())
