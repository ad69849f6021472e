"""Old Japanese spelling (旧字旧仮名), which belongs to an edition more than to its author."""

import re

_OLD = re.compile("ゐ|ゑ|やう[なにで]|[あかな]つた|[言云思]ふ|せう")
_NEW = re.compile("よう[なにで]|[あかな]った|[言云思]う|ている|しょう")


def is_old(text: str) -> bool:
    """Whether old kana spellings outnumber their modern forms near the start of a text."""
    opening = text[:1000]
    return bool(_OLD.search(opening)) and len(_OLD.findall(opening)) > len(_NEW.findall(opening))
