"""Write loans.csv: 1,500 invented loans. No row describes a real person.

The risk of default follows the rule in `risk`, so what a tree finds can be checked against it.
Run: python examples/make_loans.py
"""

import csv
import random
from datetime import date, timedelta
from math import exp
from pathlib import Path

PURPOSES = {"car": 26, "debt": 30, "home repair": 18, "education": 9, "medical": 7, "business": 10}
JOBS = {"salaried": 62, "self-employed": 17, "temporary": 13, "retired": 8}
HOMES = {"rent": 44, "mortgage": 38, "own": 18}
REGIONS = {"north": 1, "south": 1, "east": 1, "west": 1}


def applicant(chance):
    def pick(shares):
        return chance.choices(list(shares), list(shares.values()))[0]

    job = pick(JOBS)
    income = round(chance.lognormvariate(10.8 if job == "salaried" else 10.55, 0.4), -2)
    score = round(min(850, max(450, chance.gauss(680, 60))))
    return {
        "applied": date(2022, 1, 1) + timedelta(days=chance.randrange(3 * 365)),
        "age": chance.randint(62, 78) if job == "retired" else chance.randint(21, 61),
        "region": pick(REGIONS),
        "employment": job,
        "home": pick(HOMES),
        "income": int(income),
        "credit_score": score if chance.random() > 0.07 else None,  # No credit history.
        "late_payments": sum(chance.random() < (860 - score) / 1600 for _ in range(6)),
        "debt_ratio": round(chance.betavariate(3, 6), 2),
        "purpose": pick(PURPOSES),
        "amount": int(max(1000, round(income * chance.betavariate(2, 6), -2))),
    }


def risk(loan):
    """The probability of default. Age, region, home and date play no part."""
    score, stretched = loan["credit_score"], loan["debt_ratio"] > 0.4
    odds = -3.4 + 0.8 * (loan["amount"] / loan["income"])
    if score is None or score < 640:
        odds += 2.0 + 2.6 * stretched + 2.2 * (loan["late_payments"] >= 2)
    elif stretched and loan["employment"] in ("temporary", "self-employed"):
        odds += 4.0
    odds += 0.7 * (loan["purpose"] == "business")
    return 1 / (1 + exp(-odds))


def loans(count=1500, seed=7):
    chance = random.Random(seed)
    for _ in range(count):
        loan = applicant(chance)
        loan["outcome"] = "defaulted" if chance.random() < risk(loan) else "repaid"
        for column, share in (("income", 0.05), ("employment", 0.02)):  # Left off the form.
            if chance.random() < share:
                loan[column] = None
        yield loan


if __name__ == "__main__":
    rows = sorted(loans(), key=lambda loan: loan["applied"])
    with Path(__file__).with_name("loans.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
