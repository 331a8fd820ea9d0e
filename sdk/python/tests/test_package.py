import ast
import re
import sys
import unittest
from importlib import metadata
from pathlib import Path

import guildhall


class Package(unittest.TestCase):
    def test_the_installed_package_needs_only_httpx_and_pynacl(self):
        required = {re.match(r"\w+", line)[0] for line in metadata.requires("guildhall-sdk")}
        self.assertEqual(required, {"httpx", "pynacl"})

        folder, imported = Path(guildhall.__file__).parent, set()
        for path in folder.glob("*.py"):
            for node in ast.walk(ast.parse(path.read_bytes())):
                if isinstance(node, ast.Import):
                    imported |= {alias.name.split(".")[0] for alias in node.names}
                elif isinstance(node, ast.ImportFrom) and node.level == 0:
                    imported.add(node.module.split(".")[0])
        self.assertEqual(imported - sys.stdlib_module_names, {"httpx", "nacl"})
        self.assertTrue((folder / "py.typed").exists())
