from contextlib import contextmanager

import pytest

from console.errors import LessondeskError


@contextmanager
def refused(code, saying=""):
    """The block must raise this code, with these words in the message or its hint."""
    with pytest.raises(LessondeskError) as caught:
        yield caught
    assert caught.value.code == code, caught.value
    assert saying in str(caught.value)
