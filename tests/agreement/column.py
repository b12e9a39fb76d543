"""column.py MEMBER NAME: prints that number of each row of a member of the command's JSON."""

import json
import sys

member, name = sys.argv[1:]
rows = json.load(sys.stdin)
rows = rows[member] if member else rows
if isinstance(rows, dict):
    rows = [rows] if name in rows else rows.values()
for row in rows:
    print(f"{row[name]:.17g}")
