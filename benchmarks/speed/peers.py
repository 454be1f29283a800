"""What someone would run in place of a tool. Each is a whole process: `peers.py NAME FILE`."""

import os
import sys
from pathlib import Path


def audit(
    table: Path,
    by: tuple[str, ...] = ("race", "sex"),
    columns: tuple[str, float, str] = ("score", 0.5, "label"),
    resamples: int | None = None,
) -> object:
    """A count and five rates for one grouping. `columns` are the score, threshold and outcome."""
    import pandas as pd
    from fairlearn import metrics
    from sklearn.metrics import precision_score

    rows, (score, threshold, label) = pd.read_csv(table), columns
    return metrics.MetricFrame(
        metrics={
            "count": metrics.count,
            "selection_rate": metrics.selection_rate,
            "tpr": metrics.true_positive_rate,
            "fpr": metrics.false_positive_rate,
            "fnr": metrics.false_negative_rate,
            "ppv": lambda truth, decided: precision_score(truth, decided, zero_division=0),
        },
        y_true=rows[label],
        y_pred=(rows[score] >= threshold).astype(int),
        sensitive_features=rows[list(by)],
        n_boot=resamples,
        ci_quantiles=[0.025, 0.975] if resamples else None,
    ).by_group


def mitigate(table: Path) -> object:
    """A blind logistic regression with demographic parity, at one strength and one threshold."""
    import pandas as pd
    from fairlearn.reductions import DemographicParity, ExponentiatedGradient
    from sklearn.linear_model import LogisticRegression
    from sklearn.preprocessing import scale

    rows = pd.read_csv(table)
    columns = ["job", "age", "years_worked", "referred", "skills_test"]
    features = scale(pd.get_dummies(rows[columns]))
    cut, outcomes = round(0.7 * len(rows)), (rows["succeeded"] == "Yes").astype(int)
    model = ExponentiatedGradient(LogisticRegression(), DemographicParity())
    model.fit(features[:cut], outcomes[:cut], sensitive_features=rows["sex"][:cut])
    return model.predict(features)


def unlocked(data: Path) -> object:
    """The network and the course of `lock train --quick` for grey images, with no key."""
    os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")  # as the lock does
    from processing.lock import networks
    from processing.lock.course import Course
    from processing.lock.dataset import read_dataset
    from processing.lock.options import QUICK_EPOCHS
    from processing.lock.scoring import accuracy
    from processing.lock.training import Trainer
    from processing.tools import Source, no_progress

    images = read_dataset(Source(data, data.name), no_progress)
    course = Course(images.train, QUICK_EPOCHS, False, 0)
    network = networks.build("tiles", images.train.shape, len(images.classes))
    trainer = Trainer(network, course.steps, None)
    for batch in course.batches():
        trainer.learn(*batch)
    return accuracy(network.eval(), images.test)


if __name__ == "__main__":
    peers = {peer.__name__: peer for peer in (audit, mitigate, unlocked)}
    print(peers[sys.argv[1]](Path(sys.argv[2])))
