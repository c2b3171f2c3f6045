"""What the package says to its users fits any character."""

import ast
import re
from pathlib import Path

import montecarlo as mc

PRONOUN = re.compile(r"\b(he|his|him|himself|she|her|herself)\b", re.IGNORECASE)
# Values in users' files, the key of a lone character's dice, and words looked for in an author's own.
NOT_PROSE = {"leave him", "water over his head", "he", "his ", "her "}


def test_no_meaning_note_story_or_message_gives_a_character_a_sex():
    found = []
    for file in Path(mc.__file__).parent.rglob("*.py"):
        nodes = list(ast.walk(ast.parse(file.read_text(encoding="utf-8"))))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        found += [
            f"{file.name}:{node.lineno}: {node.value}"
            for node in nodes
            if isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in docstrings
            if node.value not in NOT_PROSE and PRONOUN.search(node.value)
        ]
    assert not found
