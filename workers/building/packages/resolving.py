"""Choosing versions that fit one another, with resolvelib, which is pip's resolver."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version
from resolvelib import AbstractProvider, BaseReporter, ResolutionImpossible, ResolutionTooDeep, Resolver

MAX_ROUNDS = 5000
MAX_CAUSES_SHOWN = 4


class Unfit(Exception):
    """These requirements cannot be installed. The message says why, in a sentence or two."""


@dataclass(frozen=True)
class Release:
    name: str
    version: Version
    wheel: Path | None = None
    """None if the game's runtime has it."""
    size: int = 0
    """Unpacked."""
    requirements: Sequence[Requirement] = field(default=(), compare=False)


class Choices(Protocol):
    def releases(self, name: str, wanted: SpecifierSet, may_build: bool) -> Iterator[Release]: ...

    def why_not(self, name: str, wanted: SpecifierSet) -> str: ...

    def check_time(self) -> None: ...


@dataclass(frozen=True)
class _Candidate:
    """With extras, it stands for what they add, and needs the plain package of the same version."""

    release: Release
    extras: frozenset[str]


def resolve(
    wanted: Sequence[Requirement],
    choices: Choices,
    markers: Mapping[str, str],
    provided: Mapping[str, str],
    may_build: bool = True,
) -> list[Release]:
    """A version in `provided` is there already, and is taken whenever it fits. Raises Unfit."""
    provider = _Provider(choices, markers, provided, may_build)
    try:
        result = Resolver(provider, BaseReporter()).resolve(provider.followed(wanted, [""]), max_rounds=MAX_ROUNDS)
    except ResolutionImpossible as failure:
        raise Unfit(_explained(failure.causes, choices)) from None
    except ResolutionTooDeep:
        raise Unfit("No versions were found that fit one another. Pin more of them.") from None
    return sorted({each.release for each in result.mapping.values()}, key=lambda release: release.name)


def applies(requirement: Requirement, markers: Mapping[str, str], extra: str = "") -> bool:
    """Raises Unfit."""
    try:
        return requirement.marker is None or requirement.marker.evaluate({**markers, "extra": extra})
    except (ValueError, KeyError):
        raise Unfit(f"The condition on {requirement.name} cannot be worked out.") from None


def _explained(causes: Iterable[Any], choices: Choices) -> str:
    asked = []
    for requirement, parent in causes:
        name = canonicalize_name(requirement.name)
        asker = f"{parent.release.name} {parent.release.version} needs" if parent else "The list asks for"
        asked.append(f"{asker} {name}{requirement.specifier}.")
        if lack := choices.why_not(name, requirement.specifier):
            return f"{asked[-1]} {lack}" if parent else lack
    return " ".join(["No versions fit one another.", *list(dict.fromkeys(asked))[:MAX_CAUSES_SHOWN]])


@dataclass(frozen=True)
class _Provider(AbstractProvider[Requirement, _Candidate, tuple[str, frozenset[str]]]):
    choices: Choices
    markers: Mapping[str, str]
    provided: Mapping[str, str]
    may_build: bool

    def followed(self, requirements: Iterable[Requirement], extras: Iterable[str]) -> list[Requirement]:
        found = [each for each in requirements if any(applies(each, self.markers, extra) for extra in extras)]
        if by_address := [each.name for each in found if each.url]:
            raise Unfit(f"It needs {by_address[0]} from an address, and addresses are not followed.")
        return found

    def identify(self, requirement_or_candidate: Requirement | _Candidate) -> tuple[str, frozenset[str]]:
        if isinstance(named := requirement_or_candidate, _Candidate):
            return named.release.name, named.extras
        return canonicalize_name(named.name), frozenset(map(canonicalize_name, named.extras))

    def get_preference(
        self, identifier: Any, resolutions: Any, candidates: Any, information: Any, backtrack_causes: Any
    ) -> Any:
        operators = {each.operator for found in information[identifier] for each in found.requirement.specifier}
        return "==" not in operators, not operators, identifier[0], sorted(identifier[1])

    def find_matches(self, identifier: Any, requirements: Any, incompatibilities: Any) -> Callable[[], Any]:
        name, extras = identifier
        wanted = SpecifierSet()
        for requirement in (*requirements[identifier], *requirements.get((name, frozenset()), ())):
            wanted &= requirement.specifier
        rejected = set(incompatibilities[identifier])

        def releases() -> Iterator[Release]:
            self.choices.check_time()
            if name in self.provided and wanted.contains(self.provided[name], prereleases=True):
                yield Release(name, Version(self.provided[name]))
            yield from self.choices.releases(name, wanted, self.may_build)

        return lambda: (each for release in releases() if (each := _Candidate(release, extras)) not in rejected)

    def is_satisfied_by(self, requirement: Requirement, candidate: _Candidate) -> bool:
        return requirement.specifier.contains(candidate.release.version, prereleases=True)

    def get_dependencies(self, candidate: _Candidate) -> list[Requirement]:
        release = candidate.release
        if not candidate.extras:
            return self.followed(release.requirements, [""])
        plain = Requirement(f"{release.name}=={release.version}")
        return [plain, *self.followed(release.requirements, candidate.extras)]
