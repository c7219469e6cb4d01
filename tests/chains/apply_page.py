"""apply_page.py PAGE SOURCE FOLDER: writes into FOLDER the files that the page's example adds or changes."""
import re
import sys
from pathlib import Path

page, source, folder = map(Path, sys.argv[1:])


def patched(text, lines):
    """Lines that start with + go before the next line of context."""
    added = ""
    for line in lines:
        if line.startswith("+"):
            added += line[1:] + "\n"
        elif line:
            if text.count(line[1:]) != 1:
                sys.exit(f"{page}: the source does not have this exactly once: {line.strip()}")
            text, added = text.replace(line[1:], added + line[1:]), ""
    return text


for kind, name, body in re.findall(r"^```(cpp|yaml|diff)\n\S+ (\S+)\n(.*?)^```", page.read_text(), re.M | re.S):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(patched((source / name).read_text(), body.splitlines()) if kind == "diff" else body)
