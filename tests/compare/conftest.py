import numpy as np
import pytest

from polyglot_parity.compare import cells, keys, pairing, tally
from polyglot_parity.jobs.diff import in_step, parquet_source, short_text


@pytest.fixture(scope="class", params=["plain", "fast", "colliding"])
def every_path(request):
    """Sends tiny tables down the paths meant for huge ones, and then with a hash of only three values."""
    with pytest.MonkeyPatch.context() as patch:
        if request.param != "plain":
            patch.setattr(keys, "HASH_FROM", 1)
            patch.setattr(in_step, "SPAN_ROWS", 2)
            patch.setattr(parquet_source, "BATCH_ROWS", 3)
            for module in (cells, tally):
                patch.setattr(module, "SCREEN_FROM", 0)
            for module in (keys, pairing, tally, short_text):
                patch.setattr(module, "BLOCK", 5)
        if request.param == "colliding":
            hashes = keys.hashes
            patch.setattr(keys, "hashes", lambda *block: hashes(*block) % np.uint64(3) << np.uint64(62))
        yield
