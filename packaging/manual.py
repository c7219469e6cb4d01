"""usage: manual.py BUILD FOLDER

Writes the man pages and the bash completion into FOLDER, laid out as /usr/share is. Both come from --help,
which every program prints from its table of options, so no option is described twice.
"""
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

HERE = Path(__file__).resolve().parent
MACHINES = sorted(path.stem for path in HERE.parent.glob("configs/*.yaml"))
TERM_WIDTH = 34  # a term that reaches this column has only one blank before its text
EXIT_STATUS = ("0 if done or placed, 1 after a failure, 2 for bad usage or input, 3 if a request must wait, and 4 if "
               "it can never run. A command that waits for a job exits with the job's status.")


@dataclass
class Command:
    words: list[str]
    page: str
    description: list[str] = field(default_factory=list)
    usages: list[str] = field(default_factory=list)
    examples: list[str] = field(default_factory=list)
    sections: dict[str, dict[str, str]] = field(default_factory=dict)  # by heading: each term's text

    def subcommands(self) -> list[str]:
        return [term for heading, terms in self.sections.items() if heading.startswith("Commands") for term in terms]

    def options(self) -> Iterator[tuple[str, str]]:
        """Each spelling of each option, with its placeholder."""
        for term in (term for terms in self.sections.values() for term in terms if term.startswith("-")):
            names, _, placeholder = term.replace(", -", ",-").partition(" ")
            yield from ((name, placeholder) for name in re.findall(r"--?\w[\w-]*", names))

    def read(self, help_text: str) -> None:
        """Adds what one --help says."""
        heading = term = ""
        for line in filter(str.strip, help_text.splitlines()):
            if line.startswith("Usage:"):
                heading = "Usage"
                self.usages.append(line.removeprefix("Usage:").strip())
            elif not line.startswith(" "):
                heading = line.removesuffix(":") if line.endswith(":") else ""
                if not heading:
                    self.description.append(line)
            elif heading in ("Usage", "Example"):
                (self.usages if heading == "Usage" else self.examples).append(line.strip())
            elif line.startswith(" " * 8):
                self.sections[heading][term] = f"{self.sections[heading][term]} {line.strip()}".strip()
            else:
                term, text = split_entry(line, heading)
                terms = self.sections.setdefault(heading, {})
                for older in [known for known in terms if known.split()[0] == term.split()[0]]:
                    del terms[older]
                terms[term] = text


def split_entry(line: str, heading: str) -> tuple[str, str]:
    if heading.startswith("Commands"):
        term, text = line.split(maxsplit=1)
    else:
        gap = re.search(r"(?<=\S)  ", line) or re.compile(r" (?=[A-Z][a-z ])|$").search(line, TERM_WIDTH - 1)
        assert gap
        term, text = line[:gap.start()], line[gap.start():]
    return term.strip(), text.strip()


def help_of(*argv: str | Path) -> str:
    return subprocess.run([*argv, "--help"], check=True, stdout=subprocess.PIPE, text=True).stdout


def commands_of(build: Path, program: Path, words: list[str], page: str) -> Iterator[Command]:
    command = Command(words, page)
    text = help_of(program, *words[1:])
    command.read(text)
    # `tessera show` hands some of its work to a sibling program, which has more options.
    sibling = build / "libexec/tessera" / page
    if sibling.is_file() and (more := help_of(sibling)) != text:
        command.read(more)
    yield command
    for word in command.subcommands():
        yield from commands_of(build, program, [*words, word], f"{page}-{word}")


def roff(text: str) -> str:
    for plain, escaped in [("\\", r"\e"), ("-", r"\-"), ("'", r"\(aq"), ('"', r"\(dq"), ("`", r"\(ga")]:
        text = text.replace(plain, escaped)
    return r"\&" + text


def man_page(command: Command, everything: list[Command], version: str) -> str:
    siblings = [other for other in everything if len(other.words) == 1 and other is not command]
    listed = {f"{other.page}-{name}": text for other in everything
              for terms in other.sections.values() for name, text in terms.items()}
    description = " ".join(command.description) or listed.get(command.page, "Control a machine and its jobs") + "."
    summary = re.split(r"\.(?: |$)", description)[0]
    lines = [f'.TH {command.page.upper()} 1 "" "{version}" "Tessera"', ".nh", ".ad l",
             ".SH NAME", rf"{command.page} \- {roff(summary[0].lower() + summary[1:])}",
             ".SH SYNOPSIS", "\n.br\n".join(map(roff, dict.fromkeys(command.usages))),
             ".SH DESCRIPTION", roff(description)]
    for heading, terms in command.sections.items():
        title = heading.partition(",")[0]
        lines.append(".SH " + {"Positionals": "OPERANDS"}.get(title, title.upper()))
        if title != heading:
            lines.append(roff(heading + ":"))
        for term, text in terms.items():
            lines += [".TP", rf"\fB{roff(term.replace(',-', ', -'))}\fR", roff(text)]
    related = [f"{command.page}-{name}" for name in command.subcommands()]
    related += [other.page for other in siblings] if command.page == "tessera" else ["tessera"]
    lines += [".SH EXAMPLES", ".EX", *map(roff, command.examples), ".EE", ".SH EXIT STATUS", roff(EXIT_STATUS),
              ".SH SEE ALSO", ",\n".join(f".BR {page} (1)" for page in related),
              ".PP", "The manual is installed in share/doc/tessera."]
    return "\n".join(lines) + "\n"


def completion(commands: list[Command]) -> str:
    lines = [(HERE / "completion.bash").read_text()]

    def entry(table: str, key: str, words: list[str]) -> None:
        lines.append(f"_tessera_{table}[{shlex.quote(key)}]={shlex.quote(' '.join(words))}")

    for command in commands:
        path = " ".join(command.words)
        options = dict(command.options())
        entry("commands", path, command.subcommands())
        entry("options", path, sorted({"--help", *(name for name in options if name.startswith("--"))}))
        for name, placeholder in options.items():
            if placeholder:
                choices = placeholder.split("|") if "|" in placeholder else []
                entry("values", f"{path} {name}", MACHINES if placeholder in ("M", "[NAME=]M") else choices)
    programs = " ".join(command.page for command in commands if len(command.words) == 1)
    return "\n".join([*lines, f"complete -o default -F _tessera {programs}", ""])


def main(build: Path, folder: Path) -> None:
    programs = sorted((build / "bin").iterdir())
    own = [each for path in programs for each in commands_of(build, path, [path.name], path.name)]
    # Slurm's names get pages of another name and no completion, so as not to shadow a real Slurm's.
    slurms = [each for path in sorted(build.glob("libexec/tessera/slurm/*"))
              for each in commands_of(build, path, [path.name], f"tessera-{path.name}")]
    version = subprocess.check_output([build / "bin/tessera", "--version"], text=True).strip()

    shutil.rmtree(folder, ignore_errors=True)
    pages, completions = folder / "man/man1", folder / "bash-completion/completions"
    pages.mkdir(parents=True)
    completions.mkdir(parents=True)
    (completions / "tessera").write_text(completion(own))
    for program in programs:
        if program.name != "tessera":
            (completions / program.name).symlink_to("tessera")
    for command in own + slurms:
        (pages / f"{command.page}.1").write_text(man_page(command, own + slurms, version))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
