"""Gives each match that the store found its verdict."""

from collections.abc import Iterable

from console.service.models import Match
from console.similarity.verdicts import judge


def add_verdicts(matches: Iterable[Match], text: str) -> None:
    for match in matches:
        if match.match_type == "exact":
            match.verdict = "duplicate"
            continue
        judgement = judge(match.meaning, text, close=match.close, cosine=match.cosine)
        match.verdict, match.cause = judgement.verdict, judgement.cause
