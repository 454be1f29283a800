"""An invented hiring table, whose screening score favours some groups beyond their ability."""

import csv
from pathlib import Path

import numpy as np

ROWS = 4000
ETHNICITIES = {"White": 0.46, "Black": 0.22, "Hispanic": 0.19, "Asian": 0.11, "": 0.02}
JOBS = ("Analyst", "Engineer", "Sales")


def write_sample(path: Path, rows: int = ROWS) -> Path:
    random = np.random.default_rng(144)
    woman = random.random(rows) < 0.47
    ethnicity = random.choice(list(ETHNICITIES), rows, p=list(ETHNICITIES.values()))
    insider = np.isin(ethnicity, ["White", "Asian"])
    ability = random.normal(size=rows)
    age = random.integers(21, 63, rows)
    years = ((age - 21) * random.uniform(0.3, 1, rows) * np.where(woman, 0.6, 1)).round()
    referred = random.random(rows) < 0.15 + 0.35 * insider + 0.15 * ~woman
    test = (60 + 12 * ability + random.normal(0, 7, rows)).clip(0, 100).round()
    merit = (test - 60) / 14 + 0.075 * (years - 11) + 1.1 * referred - 0.6
    score = (100 / (1 + np.exp(-merit))).round()
    succeeded = ability + 0.06 * (years - 11) + 0.5 * referred + random.normal(0, 0.6, rows) > 0.3
    columns = {
        "applicant_id": [f"A{number:05}" for number in range(1, rows + 1)],
        "job": random.choice(JOBS, rows),
        "sex": np.where(woman, "Female", "Male"),
        "ethnicity": ethnicity,
        "age": age,
        "years_worked": years.astype(int),
        "referred": np.where(referred, "Yes", "No"),
        "skills_test": test.astype(int),
        "screening_score": score.astype(int),
        "shortlisted": np.where(score >= 60, "Yes", "No"),
        "succeeded": np.where(succeeded, "Yes", "No"),
    }
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])
    return path
