"""AISafe's tools as Python calls: paths and typed options in, a `Result` out."""

from aisafe.calls import (
    anonymize,
    audit,
    cloak,
    lock_apply,
    lock_attack,
    lock_export,
    lock_predict,
    lock_train,
    mitigate,
    pulse_edit,
    pulse_read,
    rescore,
)
from aisafe.live import live_filter
from aisafe.running import run
from processing.anonymize.tool import Options as AnonymizeOptions
from processing.cloak.tool import CloakOptions
from processing.errors import BadInput, MissingModel, UserError
from processing.fairness.options import AuditOptions, MitigateOptions, RescoreOptions
from processing.lock.keys import Key
from processing.lock.options import ApplyOptions, AttackOptions, PredictOptions, TrainOptions
from processing.pulse.tool import EditOptions
from processing.tools import Result, Verdict

__all__ = [
    "AnonymizeOptions",
    "ApplyOptions",
    "AttackOptions",
    "AuditOptions",
    "BadInput",
    "CloakOptions",
    "EditOptions",
    "Key",
    "MissingModel",
    "MitigateOptions",
    "PredictOptions",
    "RescoreOptions",
    "Result",
    "TrainOptions",
    "UserError",
    "Verdict",
    "anonymize",
    "audit",
    "cloak",
    "live_filter",
    "lock_apply",
    "lock_attack",
    "lock_export",
    "lock_predict",
    "lock_train",
    "mitigate",
    "pulse_edit",
    "pulse_read",
    "rescore",
    "run",
]
