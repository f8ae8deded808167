import sys
from pathlib import Path

Path("write/note").write_text(Path("read/note").read_text() + "+")
for line in sys.stdin:
    if line.strip() == "go":
        print("go")
