"""Serves the pipelines to polyglot-parity."""

from pathlib import Path

from parity_worker import serve

from . import job

serve(
    lambda request: job.run(request["suite"], request["inputs"], request["params"], Path(request["output"]))
)
