"""The settings of a processor's dispatch layers, which both formats call by the same names."""

from collections.abc import Mapping

from ppl.taverna.diagnostics import Position
from ppl.taverna.model import Retry
from ppl.taverna.readers.documents import number


def retry(settings: Mapping[str, object], position: Position) -> Retry:
    return Retry(
        _setting(settings, "maxRetries", Retry.max_retries, position),
        _setting(settings, "initialDelay", Retry.initial_delay_ms, position),
        _setting(settings, "maxDelay", Retry.max_delay_ms, position),
        _setting(settings, "backoffFactor", Retry.backoff_factor, position),
    )


def max_jobs(settings: Mapping[str, object], position: Position) -> int:
    name = "maximumJobs" if "maximumJobs" in settings else "maxJobs"
    return max(1, _setting(settings, name, 1, position))


def _setting[Number: (int, float)](
    settings: Mapping[str, object], name: str, default: Number, position: Position
) -> Number:
    return number(type(default), settings.get(name, default), name, position)
