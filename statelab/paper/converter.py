"""A script that reads SVG and writes PDF or PNG: `converter.py FORMAT DOTS_PER_INCH FONT_FOLDER...`

It has a process of its own because no other thread can run while `vl_convert` works, which may be for many seconds.
"""

import sys

import vl_convert

if __name__ == "__main__":
    format_, dots_per_inch, *font_folders = sys.argv[1:]
    for folder in font_folders:
        vl_convert.register_font_directory(folder)
    svg = sys.stdin.buffer.read().decode()
    content = vl_convert.svg_to_pdf(svg) if format_ == "pdf" else vl_convert.svg_to_png(svg, ppi=float(dots_per_inch))
    sys.stdout.buffer.write(content)
