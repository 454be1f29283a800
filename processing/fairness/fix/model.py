"""A fitted fix: how it scores rows, and its JSON form, which holds numbers and names only."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from scipy.special import expit

from processing import limits
from processing.errors import BadInput
from processing.fairness.fix.features import CategoryFeature, Column, Feature, NumberFeature
from processing.fairness.fix.repair import LotteryMap, Map, QuantileMap
from processing.fairness.groups import Groups, split_rows
from processing.fairness.tables.cells import key
from processing.tools import Source

FORMAT, VERSION = "aisafe-fair-model", 1


@dataclass(frozen=True)
class Linear:
    features: tuple[Feature, ...]
    weights: np.ndarray  # each feature's in turn, and last the intercept
    step: float = 0.0  # margins are rounded to this, as a scorecard's are to whole points

    def scores(self, columns: Sequence[Column], rows: np.ndarray) -> np.ndarray:
        margins, start = np.full(len(rows), self.weights[-1]), 0
        for feature, column in zip(self.features, columns, strict=True):
            for places, values in feature.entries(column, rows):
                margins += self.weights[start + places] * values
            start += feature.width
        return expit(np.round(margins / self.step) * self.step if self.step else margins)


@dataclass(frozen=True)
class Repair:
    group: tuple[str, ...]  # the columns, with the choices by which they were read
    bands: tuple[str, ...]
    no_group: tuple[str, ...]
    maps: dict[tuple[str, ...], Map]
    others: Map  # for a row whose group is unknown, new, or was too small to fit

    def maps_for(self, groups: Groups) -> list[Map]:
        own = {tuple(map(key, name)): found for name, found in self.maps.items()}
        return [own.get(tuple(map(key, name)), self.others) for name in groups.names]

    def scores(self, scores: np.ndarray, groups: Groups, seed: int) -> np.ndarray:
        chance, repaired = np.random.default_rng([seed, 1]).random(len(scores)), scores.copy()
        maps = [*self.maps_for(groups), self.others]
        for own, rows in zip(maps, split_rows(groups.codes, len(groups.names)), strict=True):
            repaired[rows] = own(scores[rows], chance[rows])
        return np.where(np.isnan(scores), np.nan, repaired)


def blend(scores: np.ndarray, repaired: np.ndarray, strength: float) -> np.ndarray:
    return (1 - strength) * scores + strength * repaired


@dataclass(frozen=True)
class ScoreColumn:
    name: str
    percent: bool


@dataclass(frozen=True)
class Model:
    predicts: str  # in words
    goal: str
    strength: float
    threshold: float
    base: Linear | ScoreColumn
    repair: Repair | None


def model_json(model: Model) -> str:
    data: dict[str, Any] = {"format": FORMAT, "version": VERSION}
    data |= {name: getattr(model, name) for name in ("predicts", "goal", "strength", "threshold")}
    if isinstance(model.base, ScoreColumn):
        data["score"] = asdict(model.base)
    else:
        ends = np.cumsum([feature.width for feature in model.base.features])
        *weights, (data["intercept"],) = np.split(model.base.weights, ends)
        data["step"] = model.base.step
        pairs = zip(model.base.features, weights, strict=True)
        data["features"] = [asdict(feature) | {"weights": own} for feature, own in pairs]
    if repair := model.repair:
        data["repair"] = {
            **{name: getattr(repair, name) for name in ("group", "bands", "no_group")},
            "maps": [{"group": name, **asdict(own)} for name, own in repair.maps.items()],
            "others": asdict(repair.others),
        }
    return json.dumps(data, default=np.ndarray.tolist, allow_nan=False, ensure_ascii=False)


def read_model(source: Source) -> Model:
    foreign = f"{source.name} is not a model.json that `aisafe mitigate` wrote"
    if source.path.stat().st_size > limits.FAIR_MODEL_BYTES:
        raise BadInput(f"{foreign}: it is too large (AISAFE_MAX_FAIR_MODEL_BYTES).")
    try:
        data = json.loads(source.path.read_bytes())
        _require(data["format"] == FORMAT)
        if data["version"] != VERSION:
            raise BadInput(
                f"{source.name} is a model of another format version than {VERSION}, which this "
                "AISafe reads. Update AISafe, or fit the model again."
            )
        return _model(data)
    except (ValueError, KeyError, TypeError, RecursionError, OverflowError) as error:
        raise BadInput(f"{foreign}, or it has been changed.") from error


def _require(condition: object) -> None:
    if not condition:
        raise ValueError


def _numbers(value: Any, dimensions: int = 1) -> np.ndarray:
    array = np.array(value, np.float64)
    _require(array.ndim == dimensions and array.size and np.isfinite(array).all())
    return array


def _number(value: Any) -> float:
    return float(_numbers(value, 0))


def _texts(value: Any) -> tuple[str, ...]:
    _require(isinstance(value, list) and all(isinstance(text, str) for text in value))
    return tuple(text.encode().decode() for text in value)  # which refuses half a character


def _model(data: dict[str, Any]) -> Model:
    base: Linear | ScoreColumn
    if "score" in data:
        base = ScoreColumn(_texts([data["score"]["name"]])[0], bool(data["score"]["percent"]))
    else:
        features = tuple(map(_feature, data["features"]))
        weights = [_numbers(item["weights"]) for item in data["features"]]
        _require(features and [f.width for f in features] == list(map(len, weights)))
        base = Linear(features, np.r_[*weights, _number(data["intercept"])], _number(data["step"]))
    repair = None
    if "repair" in data:
        found = data["repair"]
        group, bands, no_group = (_texts(found[name]) for name in ("group", "bands", "no_group"))
        maps = {_texts(item["group"]): _map(item) for item in found["maps"]}
        _require(group and maps)
        repair = Repair(group, bands, no_group, maps, _map(found["others"]))
    predicts, goal = _texts([data["predicts"], data["goal"]])
    strength = _number(data["strength"])
    _require(0 <= strength <= 1)
    return Model(predicts, goal, strength, _number(data["threshold"]), base, repair)


def _feature(data: dict[str, Any]) -> Feature:
    (name,) = _texts([data["name"]])
    if "values" in data:
        return CategoryFeature(name, _texts(data["values"]))
    _require(_number(data["scale"]) > 0)
    return NumberFeature(
        name, _number(data["centre"]), _number(data["scale"]), bool(data["percent"])
    )


def _map(data: dict[str, Any]) -> Map:
    target = _numbers(data["target"])
    edges = _numbers(data["starts" if "chances" in data else "source"])
    _require(len(edges) == len(target) and (np.diff(edges) >= 0).all())
    if "chances" not in data:
        return QuantileMap(edges, target)
    chances = _numbers(data["chances"], 2)
    _require(chances.shape == (len(edges), len(target)) and chances.min() >= 0)
    _require(np.allclose(chances.sum(axis=1), 1, rtol=0, atol=1e-12))
    return LotteryMap(edges, target, chances)
