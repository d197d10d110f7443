"""Whether a user's prompt reads as a correction of the agent. It knows English only."""

import re

_SENTENCE_START = r"(?:^|[.!?;\n]\s*)(?:(?:and|but|please|also|ugh|hey|again),?\s+)*"
_CORRECTION = re.compile(
    "|".join(
        [
            r"^(?:no+|nope|wrong|stop|not like that)\s*[,.!:;–—-](?!\s*(?:thanks|thank you))",
            r"^no+\s+(?:use|don'?t|do not|you|we|that)\b",
            r"^actually,?\s+(?:use|we|don'?t|do not|you should)\b",
            rf"{_SENTENCE_START}(?:never(?!\s*mind)|always|stop \w+ing)\s",
            rf"{_SENTENCE_START}(?:don'?t|do not)\s+(?!worry|know|forget|care|mind|think|see|you)",
            r"\b(?:that'?s|that is|this is|you'?re|you are) (?:wrong|incorrect)\b",
            r"\b(?:that'?s|that is|this is) not (?:right|how|what)\b",
            r"\bi(?:'ve| have)? (?:already |just )?(?:told you|(?:asked you|said) (?:not )?to)",
            r"\byou (?:keep \w+ing|shouldn'?t|should (?:not|never|always|have)|forgot|must not)",
            r"\bwe (?:never|always|(?:don'?t|do not) (?:use|do|allow|want))\b",
            r"\b(?:from now on|going forward|how many times do i|why did you|why do you keep)\b",
        ]
    ),
    re.IGNORECASE,
)
_PASTED = re.compile(r"```.*?(?:```|$)", re.DOTALL)
# A correction comes at the start; further down is more likely a pasted log or document.
_MOST_CHARS = 600


def reads_as_correction(prompt: str) -> bool:
    said = _PASTED.sub(" ", prompt[:_MOST_CHARS]).replace("’", "'").strip()
    return bool(_CORRECTION.search(said))
