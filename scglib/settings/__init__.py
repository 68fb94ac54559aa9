"""Every setting, declared once. The flags, TOML keys and keyword arguments all come from here.

Later wins: default, the settings stored with an earlier output, preset, TOML, explicit argument.
"""
