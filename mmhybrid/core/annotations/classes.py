"""Class names. Spellings that differ in letter case alone are one class, unless both are listed."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from ..errors import InputError
from .records import Problem, Record, note


def class_counts(records: Iterable[Record]) -> Counter[str]:
    return Counter(name for record in records for name in record.names)


def _key(name: str) -> str:
    # Single letters keep their case: sets of characters have both "a" and "A".
    return name.casefold() if len(name) > 1 else name


def found_classes(counts: Counter[str], declared: Sequence[str] = ()) -> tuple[str, ...]:
    """The declared classes, then the others sorted, each under its commonest spelling."""
    spellings: dict[str, str] = {}
    for name in (*declared, *sorted(counts, key=lambda name: (-counts[name], name))):
        spellings.setdefault(_key(name), name)
    return tuple(dict.fromkeys([*declared, *sorted(spellings.values())]))


def missing_classes(found: Iterable[str], classes: Iterable[str]) -> list[str]:
    known = set(map(_key, classes))
    return [name for name in found if _key(name) not in known]


def label_indices(
    counts: Counter[str], classes: Sequence[str]
) -> tuple[dict[str, int], list[Problem]]:
    """Each found name's place in ``classes``, with a note for each that is spelled otherwise."""
    places = defaultdict(list)
    for index, name in enumerate(classes):
        places[_key(name)].append(index)
    indices = {name: index for index, name in enumerate(classes) if name in counts}
    notes = []
    for name in sorted(counts.keys() - indices.keys()):
        if len(places[_key(name)]) == 1:
            (indices[name],) = places[_key(name)]
            listed = classes[indices[name]]
            message = f'{name!r} ({counts[name]}) is read as {listed!r} ({counts[listed]})'
            notes.append(note('class spelling', '', 'name', message))
    if unknown := sorted(counts.keys() - indices.keys()):
        found = ', '.join(f'{name!r} ({counts[name]})' for name in unknown)
        raise InputError(
            f'the data has classes that are not in the class list. Found: {found}. '
            f'Expected: {", ".join(map(repr, classes))}.'
        )
    return indices, notes
