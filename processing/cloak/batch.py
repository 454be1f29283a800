"""Cloaks a batch of photos: survey them all, work out the cloaks, then save and check each."""

import io
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np
import torch
from PIL import Image

from processing.cloak import checking, ensemble, painting, previews, wording
from processing.cloak.outcome import Outcome
from processing.cloak.pcadvgan import generator_file, networks, training
from processing.cloak.sources import name_for, photos_in
from processing.cloak.surrogates import surrogates
from processing.cloak.survey import Survey, Target, largest_face, survey
from processing.cloak.tool import GENERATOR, STRENGTHS_DB, CloakOptions
from processing.errors import BadInput
from processing.faces import recognition
from processing.media.naming import Names
from processing.media.photo import read_photo, rgb_of
from processing.media.photo_encoding import after_jpeg
from processing.stages import stage_of
from processing.tools import Inputs, Progress, Report, Result, ResultFile, Verdict
from processing.verdicts import worst

SURVEYED, CLOAKED = 0.1, 0.85  # the share of the work that is done after each of these stages


def cloak_photos(inputs: Inputs, options: CloakOptions, folder: Path, progress: Progress) -> Result:
    return _Batch(inputs, options, folder, progress).run()


class _Batch:
    def __init__(
        self, inputs: Inputs, options: CloakOptions, folder: Path, progress: Progress
    ) -> None:
        self._inputs, self._options = inputs, options
        self._folder, self._progress = folder, progress
        self._psnr_db = STRENGTHS_DB[options.strength]
        self._recognisers = recognition.installed()
        self._read = lru_cache(1)(read_photo)  # a single photo is then decoded once
        self._names, self._files, self._views = Names(), list[ResultFile](), dict[str, Report]()
        torch.seed()

    def run(self) -> Result:
        reference = None
        for source in self._inputs.get("reference", ()):
            reference = largest_face(survey(0, source, read_photo, self._recognisers))
        surveys = self._survey()
        targets = [target for found in surveys for target in found.targets]
        changes = dict(zip(targets, self._changes(targets), strict=True)) if targets else {}
        outcomes: list[Outcome] = []
        for found in surveys:
            stage_of(self._progress, "Saving and checking", CLOAKED, 1)(
                len(outcomes) / len(surveys)
            )
            done = self._finish(found, changes, reference) if found.targets else Outcome(found)
            outcomes.append(done)
        return self._result(outcomes)

    def _survey(self) -> list[Survey]:
        sources, chooses = photos_in(self._inputs["photos"]), self._options.chooses
        surveys = []
        for number, source in enumerate(sources, 1):
            stage_of(self._progress, "Finding faces", 0, SURVEYED)((number - 1) / len(sources))
            surveys.append(survey(number, source, self._read, self._recognisers, chooses))
        if all(found.error for found in surveys):
            raise BadInput(surveys[0].error)
        places = [(s.number, face) for s in surveys for face in range(1, len(s.faces) + 1)]
        known = {name for photo, face in places for name in (f"{face}", f"{photo}:{face}")}
        if places and (unknown := [name for name in self._options.face if name not in known]):
            raise BadInput(f"There is no face {unknown[0]}. Faces count from 1, from the left.")
        return surveys

    def _changes(self, targets: Sequence[Target]) -> list[np.ndarray]:
        canvases = [target.canvas for target in targets]
        if self._options.method == "pcadvgan":
            return networks.cloak_faces(self._generator(targets), canvases, self._psnr_db)
        identities = np.array([target.embeddings[0] for target in targets])
        progress = stage_of(self._progress, "Cloaking", SURVEYED, CLOAKED)
        against, recipe = surrogates(self._recognisers), ensemble.RECIPES[self._options.strength]
        return ensemble.cloak_faces(canvases, identities, against, recipe, progress)

    def _generator(self, targets: Sequence[Target]) -> networks.Generator:
        if "generator" in self._inputs:
            return generator_file.load(self._inputs["generator"][0])
        progress = stage_of(self._progress, "Training a generator", SURVEYED, CLOAKED)
        if "train" in self._inputs:
            progress(0)
            surveys = (survey(0, s, read_photo, ()) for s in photos_in(self._inputs["train"]))
            if not (targets := [target for found in surveys for target in found.targets]):
                raise BadInput("No face was found in the training photos.")
        canvases = [target.canvas for target in targets]
        generator = training.train(canvases, surrogates(self._recognisers), self._psnr_db, progress)
        generator_file.save(generator, path := self._folder / generator_file.NAME)
        self._files.append(ResultFile(path, reusable_as=GENERATOR.name))
        return generator

    def _finish(
        self, found: Survey, changes: Mapping[Target, np.ndarray], reference: Target | None
    ) -> Outcome:
        photo = self._read(found.source)
        cloaks = [(target.canvas.face, changes[target]) for target in found.targets]
        content = painting.paint(photo, cloaks, self._psnr_db)
        before, after = rgb_of(photo.image), rgb_of(Image.open(io.BytesIO(content)))
        posted = [after_jpeg(rgb, checking.SITE_QUALITY) for rgb in (before, after)]
        checks = [
            checking.check(target, posted[0], posted[1], reference, self._recognisers)
            for target in found.targets
        ]
        psnr_db = {target.number: _psnr_db(before, after, target) for target in found.targets}
        outcome = Outcome(found, checks, psnr_db)
        if self._options.previews:
            (place := self._folder / "views").mkdir(exist_ok=True)
            profile = photo.settings.get("icc_profile") if "RGB" in photo.image.mode else None
            views = previews.write_views(found.number, before, after, profile, place)
            self._views[str(found.number)] = views
        if outcome.still_matches and not self._options.keep_unprotected:
            return outcome
        mark = ".not-protected" if outcome.still_matches else ""
        path = self._folder / name_for(found.source, photo.format, mark, self._names)
        path.write_bytes(content)
        self._files.append(ResultFile(path))
        return replace(outcome, file=path.name, size_bytes=len(content))

    def _result(self, outcomes: list[Outcome]) -> Result:
        delivered = [outcome for outcome in outcomes if outcome.file]
        checks = [check for outcome in delivered for check in outcome.checks]
        links = checking.links(checks, self._recognisers)
        stronger = [name for name, psnr_db in STRENGTHS_DB.items() if psnr_db < self._psnr_db]
        matching = sum(outcome.still_matches for outcome in outcomes)
        report = {
            "method": self._options.method,
            "strength": self._options.strength,
            "still_matching": matching,
            "next_strength": stronger[0] if stronger and matching else None,
            "recognisers": [
                {"name": recogniser.name, "optimised_against": not recogniser.kept_back}
                for recogniser in self._recognisers
            ],
            "photos": [outcome.report(links) for outcome in outcomes],
        }
        verdict = worst([outcome.verdict for outcome in outcomes])
        files = self._files if delivered else []
        return Result(
            wording.summary(report),
            report,
            (*files, *previews.view_files(self._folder / "views")),
            verdict,
            {"views": self._views} if self._views else {},
            delivered_anyway=verdict is Verdict.NOT_PROTECTED and len(delivered) == len(outcomes),
            delivered_in_part=0 < len(delivered) < len(outcomes),
        )


def _psnr_db(before: np.ndarray, after: np.ndarray, target: Target) -> float | None:
    size = (before.shape[1], before.shape[0])
    box = painting.within(painting.bounds_of(target.canvas.face.box, size))
    error = painting.squared_error(before[box], after[box])
    return round(10 * math.log10(255**2 / error), 2) if error else None
