"""One call for each command. docs/python.md has an example of each."""

from typing import TypedDict, Unpack

from aisafe.running import Place, Places, run
from processing.anonymize.tool import ANONYMIZE
from processing.anonymize.tool import Options as AnonymizeOptions
from processing.cloak.tool import CLOAK, CloakOptions
from processing.fairness.options import AuditOptions, MitigateOptions, RescoreOptions
from processing.fairness.tool import AUDIT, MITIGATE, RESCORE
from processing.lock.options import ApplyOptions, AttackOptions, Keyed, PredictOptions, TrainOptions
from processing.lock.tool import APPLY, ATTACK, EXPORT, PREDICT, TRAIN
from processing.pulse.tool import EDIT, READ, EditOptions, ReadOptions
from processing.tools import Progress, Result


class How(TypedDict, total=False):
    overwrite: bool  # replace results that exist already; an input is never replaced
    progress: Progress


def pulse_read(video: Place, **how: Unpack[How]) -> Result:
    """Read each face's heart rate, into `private_report["faces"]`."""
    return run(READ, {"video": video}, None, ReadOptions(), **how)


def pulse_edit(
    video: Places,
    out: Place,
    options: EditOptions | None = None,
    *,
    like: Place | None = None,
    **how: Unpack[How],
) -> Result:
    """Remove the pulse, set a rate, or copy that of `like`. `out` is an .mp4 or a .zip."""
    return run(EDIT, {"video": video, "like": like}, out, options or EditOptions(), **how)


def anonymize(
    video: Places, out: Place, options: AnonymizeOptions | None = None, **how: Unpack[How]
) -> Result:
    """Replace every face. `out` is an .mp4 or a .zip."""
    return run(ANONYMIZE, {"video": video}, out, options or AnonymizeOptions(), **how)


def cloak(
    photos: Places,
    out: Place,
    options: CloakOptions | None = None,
    *,
    reference: Place | None = None,
    train: Places | None = None,
    generator: Place | None = None,
    **how: Unpack[How],
) -> Result:
    """Write into the folder `out` the photos that face recognition no longer matches."""
    inputs = {"photos": photos, "reference": reference, "train": train, "generator": generator}
    return run(CLOAK, inputs, out, options or CloakOptions(), **how)


def audit(
    table: Place, options: AuditOptions, *, out: Place | None = None, **how: Unpack[How]
) -> Result:
    """Compare groups. The figures are in `report`; `out` is an .html, .pdf, .xlsx or .json."""
    return run(AUDIT, {"table": table}, out, options, **how)


def mitigate(table: Place, out: Place, options: MitigateOptions, **how: Unpack[How]) -> Result:
    """Write fair scores, their model and a report into the folder `out`."""
    return run(MITIGATE, {"table": table}, out, options, **how)


def rescore(
    table: Place,
    out: Place,
    options: RescoreOptions | None = None,
    *,
    model: Place,
    **how: Unpack[How],
) -> Result:
    """Score a new table with the model.json of `mitigate`. `out` is a .csv."""
    return run(RESCORE, {"table": table, "model": model}, out, options or RescoreOptions(), **how)


def lock_train(data: Place, out: Place, options: TrainOptions, **how: Unpack[How]) -> Result:
    """Train a locked classifier, and seal it in the folder `out`."""
    return run(TRAIN, {"data": data}, out, options, **how)


def lock_predict(
    images: Places,
    options: PredictOptions,
    *,
    model: Place,
    out: Place | None = None,
    **how: Unpack[How],
) -> Result:
    """Classify images, into `private_report["predictions"]`. `out` is a .csv."""
    return run(PREDICT, {"images": images, "model": model}, out, options, **how)


def lock_apply(
    images: Places,
    out: Place,
    options: ApplyOptions,
    *,
    model: Place | None = None,
    **how: Unpack[How],
) -> Result:
    """Write keyed copies of images into the folder `out`, as an authorised camera would."""
    return run(APPLY, {"images": images, "model": model}, out, options, **how)


def lock_attack(data: Place, options: AttackOptions, *, model: Place, **how: Unpack[How]) -> Result:
    """Measure what a thief gets from the unsealed weights, into `report["accuracy"]`."""
    return run(ATTACK, {"data": data, "model": model}, None, options, **how)


def lock_export(model: Place, out: Place, *, key: str, **how: Unpack[How]) -> Result:
    """Write the network, unsealed and without its key, to the .onnx file `out`."""
    return run(EXPORT, {"model": model}, out, Keyed(key), **how)
