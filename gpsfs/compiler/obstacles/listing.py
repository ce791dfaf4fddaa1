"""The list of obstacles, as the user reads it."""

from pathlib import Path

from gpsfs.compiler.obstacles.obstacle import Obstacle, Place, Words

_MOST_LISTED = 20  # under one heading

_PROGRAMS_HEADING = "These keep the programs from compiling, and so the fitness too:"
_FITNESS_HEADING = "These keep the fitness from compiling:"
_LIBRARY_NOTE = "While that library is used, changing the other lines above gains nothing."


def listing(obstacles: list[Obstacle]) -> list[str]:
    """The lines of text: first the obstacles in the primitives, then those in the fitness."""
    in_programs = [obstacle for obstacle in obstacles if obstacle.is_in_programs]
    in_fitness = [obstacle for obstacle in obstacles if not obstacle.is_in_programs]
    return _section(_PROGRAMS_HEADING, in_programs) + _section(_FITNESS_HEADING, in_fitness)


def _section(heading: str, obstacles: list[Obstacle]) -> list[str]:
    if not obstacles:
        return []

    ordered = sorted(obstacles, key=lambda obstacle: obstacle.place or Place("", 0))
    repeats: dict[tuple[str, Words], list[Place]] = {}  # the same words in one file are said once
    for place, words, _ in ordered:
        places = repeats.setdefault((place.file if place else "", words), [])
        if place is not None:
            places.append(place)

    texts = [_text(words, places) for (_, words), places in repeats.items()]
    lines = [heading]
    lines += [f"  {text}" for text in texts[:_MOST_LISTED]]
    if len(texts) > _MOST_LISTED:
        lines.append(f"  and {len(texts) - _MOST_LISTED} more")

    from_libraries = [obstacle.words.is_library for obstacle in obstacles]
    if any(from_libraries) and not all(from_libraries):
        lines.append(f"  {_LIBRARY_NOTE}")
    return lines


def _text(words: Words, places: list[Place]) -> str:
    text = f"{words.what}; {words.instead}"
    if not places:
        return text

    first, *others = dict.fromkeys(place.line for place in places)
    text = f"{_short_path(places[0].file)}:{first}: {text}"
    if not others:
        return text
    label = "line" if len(others) == 1 else "lines"
    return f"{text} (also {label} {', '.join(map(str, others))})"


def _short_path(file: str) -> Path:
    path = Path(file)
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
