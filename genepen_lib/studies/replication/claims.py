"""A published claim, the rule that judges it, and the verdict."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, replace

import pandas as pd

from ...data.study import Study

REPRODUCED, NOT_REPRODUCED, NOT_TESTABLE = "reproduced", "not reproduced", "not testable"
SIMULATED = "The data are simulated, and the claim is about real data."


@dataclass(frozen=True)
class Claim:
    """``rule`` says when it counts as reproduced. Its limits are ours, and fixed in the source."""

    claim: str
    source: str
    published: str
    rule: str
    measured: str = ""
    verdict: str = NOT_TESTABLE
    reason: str = ""

    def judged(self, measured: str, holds: bool, reason: str, obstacle: str = "") -> "Claim":
        """The claim with our measurement. An ``obstacle`` to testing it overrides the outcome."""
        if obstacle:
            return self.untested(obstacle, measured)
        verdict = REPRODUCED if holds else NOT_REPRODUCED
        return replace(self, measured=measured, verdict=verdict, reason=reason)

    def untested(self, reason: str, measured: str = "") -> "Claim":
        return replace(self, measured=measured, verdict=NOT_TESTABLE, reason=reason)


def claims_table(claims: Iterable[Claim]) -> pd.DataFrame:
    """A row for each claim."""
    columns = ["claim", "source", "published", "measured", "verdict", "reason", "rule"]
    return pd.DataFrame(map(asdict, claims), columns=columns)


def about_real_data(claims: Iterable[Claim], studies: Mapping[str, Study]) -> list[Claim]:
    """The claims, left untested if a study is simulated."""
    simulated = any(study.true_genes is not None for study in studies.values())
    return [claim.untested(SIMULATED, claim.measured) if simulated else claim for claim in claims]


def listed(values: pd.Series, style: str = ".3f") -> str:
    """For example ``colon 0.121, lung 0.034``."""
    return ", ".join(f"{name} {value:{style}}" for name, value in values.items())
