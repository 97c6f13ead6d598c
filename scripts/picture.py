#!/usr/bin/env python3
"""Makes assets/screen.svg from the real program: runs the demo in tmux and draws what the terminal holds.

Usage: cargo build --release && scripts/picture.py [BINARY]
"""
import html
import pathlib
import re
import subprocess
import sys
import tempfile
import time

ROOT = pathlib.Path(__file__).resolve().parent.parent
COLUMNS, ROWS = 120, 36
CELL_WIDTH, CELL_HEIGHT, MARGIN = 8.4, 17, 12
PAPER, INK = "#14161b", "#d8dce3"
PALETTE = ["#14161b", "#f2707a", "#7fcb8b", "#e6c271", "#75a8f0", "#d29af0", "#66c7d4", "#d8dce3"]
SWITCHES = {1: {"bold": True}, 2: {"dim": True}, 7: {"reverse": True}, 22: {"bold": False, "dim": False},
            27: {"reverse": False}, 39: {"colour": None}}


def capture(binary):
    with tempfile.TemporaryDirectory() as home:
        def tmux(*arguments):
            command = ["tmux", "-u", "-f", "/dev/null", "-S", f"{home}/socket", *arguments]
            return subprocess.run(command, check=True, capture_output=True, text=True).stdout

        tmux("new-session", "-d", "-x", str(COLUMNS), "-y", str(ROWS), "env", "-i", f"HOME={home}", binary, "--demo")
        try:
            while " checks " not in tmux("capture-pane", "-p"):
                time.sleep(0.05)
            return tmux("capture-pane", "-p", "-e", "-N")
        finally:
            tmux("kill-server")


def restyle(style, parameters):
    codes = iter(int(code or 0) for code in parameters.split(";"))
    for code in codes:
        if code == 38:
            next(codes)
            style = {**style, "colour": PALETTE[next(codes) % 8]}
        elif 30 <= code <= 37:
            style = {**style, "colour": PALETTE[code - 30]}
        else:
            style = {**style, **SWITCHES.get(code, {})} if code else {}
    return style


def draw(text, column, row, style):
    left, top = MARGIN + column * CELL_WIDTH, MARGIN + row * CELL_HEIGHT
    colour = style.get("colour") or INK
    if style.get("reverse"):
        yield f'<rect x="{left:.1f}" y="{top}" width="{len(text) * CELL_WIDTH:.1f}" height="{CELL_HEIGHT}" fill="{colour}"/>'
        colour = PAPER
    look = ' font-weight="bold"' * style.get("bold", False) + ' opacity=".55"' * style.get("dim", False)
    # Each word is placed by itself, so that the columns line up whatever font the reader has.
    for word in re.finditer(r"[!-~]+|([^ !-~])\1*", text):
        place = f'x="{left + word.start() * CELL_WIDTH:.1f}" y="{top + 13}" textLength="{len(word[0]) * CELL_WIDTH:.1f}"'
        yield f'<text {place} fill="{colour}"{look}>{html.escape(word[0])}</text>'


def picture(screen, columns):
    lines, style, shapes = screen.splitlines(), {}, []
    for row, line in enumerate(lines):
        column = 0
        for parameters, text in re.findall(r"\x1b\[([\d;]*)m|([^\x1b]+)", line):
            if text:
                shapes.extend(draw(text, column, row, style))
                column += len(text)
            else:
                style = restyle(style, parameters)
    width, height = round(columns * CELL_WIDTH) + 2 * MARGIN, len(lines) * CELL_HEIGHT + 2 * MARGIN
    font = "font-family=\"'DejaVu Sans Mono', Menlo, Consolas, monospace\" font-size=\"14\""
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" {font}>',
                      f'<rect width="100%" height="100%" rx="8" fill="{PAPER}"/>', *shapes, "</svg>\n"])


if __name__ == "__main__":
    program = pathlib.Path(sys.argv[1] if len(sys.argv) > 1 else ROOT / "target/release/checksift").resolve()
    (ROOT / "assets/screen.svg").write_text(picture(capture(program), COLUMNS), encoding="utf-8")
