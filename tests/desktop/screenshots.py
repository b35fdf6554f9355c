"""Photographs every view of the demo in both themes. It needs ImageMagick.

Usage: PYTHONPATH=tests python3 tests/desktop/screenshots.py FOLDER
The docs show light-evidence-code.png and light-map.png, with --size 960x640 --scale 2 --font Inter.
"""

import argparse
import os
import tempfile
import time
from pathlib import Path

from app import App
from page import Page
from tour import tour
from world import Product

THEMES = {"light": "Adwaita", "dark": "Adwaita:dark"}
PAINT_SECONDS = 0.7
FONTS = """<fontconfig><match target="pattern">
<test name="family" qual="first" compare="contains"><string>sans</string></test>
<edit name="family" mode="prepend" binding="strong"><string>{}</string></edit>
</match></fontconfig>"""


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    parser.add_argument("--size", default="720x480")
    parser.add_argument("--scale", type=int, default=1)
    parser.add_argument("--theme", choices=THEMES)
    parser.add_argument("--font", help="the desktop's font, such as Inter")
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    width, height = (int(side) * args.scale for side in args.size.split("x"))
    for theme in [args.theme] if args.theme else THEMES:
        with tempfile.TemporaryDirectory() as home:
            bg = Product(home)
            bg.env["HELIX_BG_CACHE"] = os.environ.get("HELIX_BG_CACHE", bg.env["HELIX_BG_CACHE"])
            bg.env |= {"GTK_THEME": THEMES[theme], "GDK_SCALE": str(args.scale)}
            if args.font:
                (bg.home / ".config/fontconfig").mkdir(parents=True)
                (bg.home / ".config/fontconfig/fonts.conf").write_text(FONTS.format(args.font))
            app = App(bg, f"{1280 * args.scale}x{800 * args.scale}")
            try:
                app.start("demo")
                page = Page(app.session)
                app.session.resize(width, height)
                for view in tour(page):
                    time.sleep(PAINT_SECONDS)
                    app.session.photograph(args.folder / f"{theme}-{view}.png")
            finally:
                app.end()


if __name__ == "__main__":
    main()
