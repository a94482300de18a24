"""A folder for each kind of tool and toolset. Its files import only those above them in this list.

- `keys`: a `KindKeys`, listed in `registry`. Every build imports it, so the folder's `__init__` stays empty.
- `codes`: its diagnostics, if it has any of its own.
- `implementation`: a `Backend`, which is the intermediate form and writes the code.
- `check`: `CHECK_TOOL` or `CHECK_TOOLSET`, imported when a spec first uses the kind.
"""
