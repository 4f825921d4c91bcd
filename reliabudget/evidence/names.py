"""Which block a name in traces or grades stands for."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable


def match_names(given: Iterable[str], in_design: Iterable[str]) -> dict[str, str]:
    """The design's name for each given one: the same, or else the only one with its letters and digits."""
    alike = defaultdict(set)
    for name in in_design:
        alike[_letters_and_digits(name)].add(name)
    found = {}
    for name in given:
        choices = alike[_letters_and_digits(name)]
        if name in choices:
            found[name] = name
        elif len(choices) == 1:
            [found[name]] = choices
    return found


def _letters_and_digits(name: str) -> str:
    """A mark between two digits stays, so that step 1.1 is not step 11."""
    text = unicodedata.normalize("NFKC", name).casefold()
    return re.sub(r"(?<!\d)[\W_]|[\W_](?!\d)", "", text) or name
