"""Gives each match that the store found its verdict."""

import asyncio
from collections.abc import Iterable
from functools import lru_cache

from console.service.models import Match, Submission
from console.similarity.verdicts import judge

# A console reads the same page again whenever anyone changes anything.
judged = lru_cache(maxsize=512)(judge)


def add_verdicts(matches: Iterable[Match], text: str) -> None:
    for match in matches:
        if match.match_type == "exact":
            match.verdict = "duplicate"
            continue
        judgement = judged(match.meaning, text, close=match.close, cosine=match.cosine)
        match.verdict, match.cause = judgement.verdict, judgement.cause


async def judge_submissions(submissions: Iterable[Submission]) -> None:
    """In a thread, since a page of long texts would hold up the console's keys."""

    def judge_each() -> None:
        for submission in submissions:
            add_verdicts(submission.matches, submission.meaning)

    await asyncio.to_thread(judge_each)
