"""Read the fenced blocks of a page. docs/developing.md states the convention."""

import re
import textwrap
from dataclasses import dataclass, field
from pathlib import Path

LANGUAGES = {"sh", "c", "python", "xml", "cmake", "json", "csv", "text"}
USED_BY_OTHERS = {"cmake", "json", "csv"}
NEEDS = {"data", "mpi", "python", "cluster", "root", "network", "minutes"}
FRAMES = Path(__file__).parent / "frames"
FENCE = re.compile(r"\s*(?:<!--\s*)?(`{3,}|~{3,})([^`]*)")


class PageError(Exception):
    def __init__(self, line: int, cause: str) -> None:
        super().__init__(f"{line}: {cause}")


@dataclass
class Block:
    line: int
    language: str
    text: str
    file: str = ""
    status: int = 0
    needs: set[str] = field(default_factory=set)


def make_block(line: int, words: list[str], text: str) -> Block:
    if not words or words[0] not in LANGUAGES:
        raise PageError(line, f"name the block's language: {', '.join(sorted(LANGUAGES))}")
    block = Block(line, words[0], text, needs={"python"} & {words[0]})
    for word in words[1:]:
        key, _, value = word.partition("=")
        if key == "file" and value:
            block.file = value
        elif key == "status" and value.isdigit():
            block.status = int(value)
        elif key == "needs" and set(value.split(",")) <= NEEDS:
            block.needs |= set(value.split(","))
        elif key == "in" and (frame := FRAMES / f"{value}.in").is_file():
            before, marker, after = frame.read_text(encoding="utf-8").partition("@BLOCK@\n")
            if not marker:
                raise PageError(line, f"{frame.name} has no line @BLOCK@")
            block.text = before + text + after
        else:
            raise PageError(line, f"{word} is not file=NAME, in=FRAME, status=N or needs= of {sorted(NEEDS)}")
    return block


def read_blocks(page: str) -> list[Block]:
    blocks = []
    lines = enumerate(page.splitlines(), 1)
    for number, line in lines:
        opening = FENCE.fullmatch(line)
        if not opening:
            continue
        body = ""
        for _, inner in lines:
            if inner.strip().removesuffix("-->").rstrip() == opening[1]:
                break
            body += inner + "\n"
        else:
            raise PageError(number, "the block never ends")
        blocks.append(make_block(number, opening[2].split(), textwrap.dedent(body)))

    for place, block in enumerate(blocks):
        later = "".join(other.text for other in blocks[place + 1 :] if other.language != "text")
        # CMake finds its file without being told the name.
        mention = "cmake" if block.language == "cmake" else Path(block.file).name
        if block.language in USED_BY_OTHERS and not (block.file and mention in later):
            raise PageError(block.line, "give the block a file=NAME that a later block uses")
    return blocks
