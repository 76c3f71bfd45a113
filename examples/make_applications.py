"""Write two tables of invented loan applications. No row describes a real person.

applications.csv has 2023 and 2024, with each loan's outcome; about 5% went bad.
applications-new.csv has January 2025, with no outcomes yet. Its applicants carry more debt.

The risk follows the rule in `risk`, so what a tree finds can be checked against it.
Run: python examples/make_applications.py
"""

import csv
import random
from datetime import date, timedelta
from math import exp
from pathlib import Path

JOBS = {"salaried": 66, "freelance": 16, "temporary": 11, "retired": 7}
REGIONS = ["north", "south", "east", "west"]


def applicant(chance, day, debt):
    job = chance.choices(list(JOBS), list(JOBS.values()))[0]
    score = round(min(850, max(450, chance.gauss(690, 58))))
    return {
        "applied": day,
        "region": chance.choice(REGIONS),
        "employment": job,
        "income": int(round(chance.lognormvariate(10.8 if job == "salaried" else 10.6, 0.4), -2)),
        "credit_score": score if chance.random() > 0.05 else None,  # No credit history.
        "debt_ratio": round(chance.betavariate(debt, 6), 2),
    }


def risk(loan):
    """The probability that the loan goes bad. Region, income and date play no part."""
    score = loan["credit_score"] or 620
    odds = -4.63 + 0.006 * (690 - score) + 1.7 / (1 + exp((score - 640) / 8))
    odds += 1.8 / (1 + exp((0.45 - loan["debt_ratio"]) / 0.02))
    odds += 0.7 * (loan["employment"] in ("freelance", "temporary"))
    return 1 / (1 + exp(-odds))


def applicants(chance, count, first_day, n_days, debt):
    days = sorted(first_day + timedelta(days=chance.randrange(n_days)) for _ in range(count))
    return [applicant(chance, day, debt) for day in days]


def write(name, rows):
    with Path(__file__).with_name(name).open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


if __name__ == "__main__":
    chance = random.Random(11)
    loans = applicants(chance, 8000, date(2023, 1, 1), 731, debt=3)
    for loan in loans:
        loan["outcome"] = "bad" if chance.random() < risk(loan) else "good"
    write("applications.csv", loans)
    write("applications-new.csv", applicants(chance, 500, date(2025, 1, 1), 31, debt=4.6))
