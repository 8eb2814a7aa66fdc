"""The lines of a drafted ``data`` section that name the classes and the patients."""

import json
import re
from collections import Counter
from collections.abc import Collection

import pandas as pd

from ..data.samples.traits import (
    MISSING_KEYS,
    PLAIN_PAIRS,
    class_sizes,
    describe_classes,
    extract,
    label_candidates,
    label_key,
    label_keys,
)

UNDECIDED = "???"

# These patterns are for the text that ``_words`` gives.
_NEGATION = r"non|no|not|un|without|never"
_ILL = r"tumou?r|cancer|malignan|neoplas|disease|infect|treat|lesion|affect|involved|inflam|diabet"
_WELL = r"controls?|ctrl|normal|healthy|vehicle|benign"
_NOT_ILL = re.compile(
    rf"\b(?:{_NEGATION}) ?(?:(?:evidence|signs?) of )?(?:{_ILL})\w*|\b(?:{_ILL})\w* free\b"
)
_DOUBT = re.compile(rf"\b({_NEGATION}|free|negative|like|poor|unknown|other)\b")
_OTHER_TRAIT = re.compile(r"\b(sex|gender|age|batch|race|ethnicity|date|weight|height|bmi)\b")
_PATIENT = r"(patient|individual|subject|donor|participant)s?"
# A word with its negation, as in "non-tumor" and "tumor-free".
_TERM = re.compile(
    rf"(?<![^\W\d_])(?:(?:{_NEGATION})[ _-])?[^\W\d_]{{2,}}(?:[ _-]free(?![^\W\d_]))?"
)


def class_lines(traits: pd.DataFrame) -> list[str]:
    """YAML for the label, the classes and the groups: the choices, and those that are sure."""
    candidates = label_candidates(traits)
    lines = ["# Columns that could be the label, with their values:"] if candidates else []
    lines += [f"#   {name}: {describe_classes(sizes)}" for name, sizes in candidates.items()]
    patients = [
        name
        for name in traits
        if re.search(_PATIENT, _words(name)) and not _is_other_trait(traits[name])
    ]
    ids = [name for name in patients if _holds_ids(traits[name])]
    possible = [it for it in candidates if it not in ids and not _is_other_trait(traits[it])]
    label = _sure_label(traits[possible])
    classes = _sure_classes(candidates[label], label_key(label) == "label") if label else None

    if not label and "title" in traits and (pattern := _title_pattern(traits["title"])):
        terms = extract(traits["title"], pattern, "label_pattern")
        lines.append(f"#   title, with the pattern below: {describe_classes(class_sizes(terms))}")
        if not possible and (classes := _sure_title_classes(traits["title"], terms)):
            label = "title"
        lines.append(f"{'' if label else '# '}label_pattern: {quoted(pattern)}")

    lines.append(f"label: {quoted(label) if label else UNDECIDED}  # The column of classes")
    case, control = map(quoted, classes) if classes else (UNDECIDED, UNDECIDED)
    lines += [f"case: {case}  # A class, or a list of classes", f"control: {control}"]
    return (
        lines
        + _other_outcomes(traits)
        + _group_lines(traits[[name for name in patients if name != label]])
    )


def _other_outcomes(traits: pd.DataFrame) -> list[str]:
    """Commented lines for the other outcomes that these columns could give."""
    time, event = (
        next((name for name in traits if re.search(pattern, _words(name))), None)
        for pattern in (r"\b(time|months|days)\b", r"\b(event|status|dead|death|died)\b")
    )
    lines = ["# In place of case and control: `classes: [a, b, c]`, or `outcome: continuous`."]
    if time and event and time != event:
        lines += ["# For survival, in place of all three:", f"# time: {quoted(time)}"]
        lines += [f"# event: {quoted(event)}"]
    return lines


def quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W\d_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", text).casefold()))


def _is_control(name: str) -> bool | None:
    """Whether a class is named like a control; None if a negation or the like leaves doubt."""
    rest, negated = _NOT_ILL.subn("", _words(name))
    well, ill = re.search(rf"\b({_WELL})\b", rest), re.search(rf"\b({_ILL})", rest)
    if _DOUBT.search(rest.replace("non small", "")) or (ill and (well or negated)):
        return None
    return bool(well or negated)


def _sure_classes(names: Collection[str], is_label: bool = False) -> tuple[str, str] | None:
    """The case and the control, if there are two classes and just one is named like a control."""
    spelling = {label_key(name): name for name in names}
    for case, control in PLAIN_PAIRS if is_label else ():
        if spelling.keys() == {case, control}:
            return spelling[case], spelling[control]
    sides = {_is_control(name): name for name in names}
    is_plain = len(names) == 2 and sides.keys() == {False, True}
    return (sides[False], sides[True]) if is_plain else None


def _sure_label(columns: pd.DataFrame) -> str | None:
    """The column called ``label``, or one with controls, if no other divides the samples anew."""
    sizes = {name: class_sizes(columns[name]) for name in columns}
    if named := [name for name in sizes if label_key(name) == "label"]:
        return named[0]
    divisions = {tuple(pd.factorize(label_keys(columns[name]))[0]) for name in sizes}
    with_controls = [name for name in sizes if any(map(_is_control, sizes[name]))]
    if len(divisions) != 1 or not with_controls:
        return None
    return min(with_controls, key=lambda it: (not _sure_classes(sizes[it]), len(str(sizes[it]))))


def _title_pattern(titles: pd.Series) -> str | None:
    """Two terms of which each title has exactly one, preferring a term for controls."""
    terms = [set(_TERM.findall(title.lower())) for title in titles]
    counts = Counter(term for title in terms for term in title)
    ranked = sorted(counts, key=lambda term: (not _is_control(term), -len(term), term))
    for first in (term for term in ranked if 1 < counts[term] < len(terms) - 1):
        for second in ranked:
            if all((first in title) != (second in title) for title in terms):
                longer_first = sorted([second, first], key=len, reverse=True)
                return f"(?<![a-z])({'|'.join(longer_first)})(?![a-z])"
    return None


def _sure_title_classes(titles: pd.Series, terms: pd.Series) -> tuple[str, str] | None:
    """The terms of cases and controls, if a class's titles differ only in numbers and letters."""
    wordings = titles.map(lambda title: " ".join(_TERM.findall(title.lower())))
    term_of = dict(zip(wordings, terms, strict=True))
    classes = _sure_classes(term_of)
    if not classes or len(class_sizes(terms)) != 2:
        return None
    return term_of[classes[0]], term_of[classes[1]]


def _is_other_trait(column: pd.Series) -> bool:
    """Whether this is sex, age or the like, by its name or its values."""
    name, values = _words(str(column.name)), set(label_keys(column)).difference(MISSING_KEYS)
    is_sex = values in ({"male", "female"}, {"m", "f"})
    return name != "label" and (is_sex or _OTHER_TRAIT.search(name) is not None)


def _holds_ids(column: pd.Series) -> bool:
    """Whether the column is named for patients alone, and tells many apart, with none missing."""
    keys = label_keys(column)
    name = rf"{_PATIENT} ?(id|identifier|number|no|code)?"
    is_named = re.fullmatch(name, _words(str(column.name))) is not None
    has_controls = any(map(_is_control, keys.unique())) and not keys.str.contains(r"\d").all()
    return is_named and keys.nunique() > 3 and not (has_controls or keys.isin(MISSING_KEYS).any())


def _group_lines(columns: pd.DataFrame) -> list[str]:
    """Nothing, unless a value repeats in a column that may name patients."""
    sizes = {name: class_sizes(columns[name]) for name in columns}
    repeating = [name for name in sizes if max(sizes[name].values(), default=0) > 1]
    repeating = [name for name in repeating if len(sizes[name]) > 1]
    if len(repeating) == 1 and _holds_ids(columns[repeating[0]]):
        return [f"groups: {quoted(repeating[0])}  # A patient's samples share a fold"]
    if not repeating:
        return []
    return [
        "# Columns that could name the patients, whose samples must share a fold:",
        *(f"#   {name}: {describe_classes(sizes[name])}" for name in repeating),
        f"groups: {UNDECIDED}  # A column, or null if no patient gave two samples",
    ]
