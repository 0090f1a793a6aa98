"""How often the tests between cohorts find a difference where there is none, on seeded data.

python -m benchmarks.coverage_cohorts [runs]

Each share should be about 5% or less. "Odd one out" gives a further, large cohort another
distribution, so that the test across all cohorts no longer shields the pairs of equal ones.
"""

import sys
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

import rocwidgets as rw
from rocwidgets.inference.cohorts.differences import AcrossCohorts
from rocwidgets.inference.cohorts.estimates import COHORT_MEASURES
from rocwidgets.results import cases_of


@dataclass
class Design:
    sizes: list[int]
    auc: float = 0.8
    prevalence: float = 0.3
    fpr: float = 0.2
    cluster: int = 1
    spanning: bool = False
    weighted: bool = False

    def draw(self, rng):
        """Equal cohorts, and after them an odd one out whose scores are noise."""
        sizes = [*self.sizes, 600]
        cohort = np.repeat(np.arange(len(sizes)), sizes)
        place = np.concatenate([np.arange(size) for size in sizes])
        patient = (place if self.spanning else np.arange(len(place))) // self.cluster
        y = (rng.random(len(place)) < self.prevalence)[patient]
        noise = rng.normal(size=len(y))
        if self.cluster > 1:
            noise = (noise + rng.normal(size=len(y))[patient]) / np.sqrt(2)
        scores = noise + np.sqrt(2) * ndtri(self.auc) * y
        odd = cohort == len(self.sizes)
        scores[odd] = rng.normal(0.3, size=600)
        options = {"clusters": patient} if self.cluster > 1 else {}
        if self.weighted:
            options["sample_weight"] = rng.lognormal(size=len(y))
        return rw.Results(y, scores, **options).by(cohort)


DESIGNS = {
    "2 of 300": Design([300, 300]),
    "2 of 60": Design([60, 60]),
    "30, 500 and 1,000, AUC 0.9": Design([30, 500, 1000], 0.9),
    "40 and 2,000": Design([40, 2000]),
    "40 and 2,000, AUC 0.95, FPR 2%": Design([40, 2000], 0.95, fpr=0.02),
    "200 and 2,000, AUC 0.95, FPR 2%": Design([200, 2000], 0.95, fpr=0.02),
    "10 of 200": Design([200] * 10),
    "8 of 40, 2 of 1,000, AUC 0.9, FPR 5%": Design([40] * 8 + [1000] * 2, 0.9, fpr=0.05),
    "3 of 400, 5% positive": Design([400] * 3, prevalence=0.05),
    "3 of 300, lognormal weights": Design([300] * 3, weighted=True),
    "3 of 40 clusters": Design([200] * 3, cluster=5),
    "3 that share 40 clusters": Design([200] * 3, cluster=5, spanning=True),
}
COLUMNS = ("one pair", "interval", "across", "any pair", "odd one out", "gap")


def errors(cases, measure, threshold):
    """Which of `COLUMNS` claims a difference between the equal cohorts."""
    *equal, odd = cases
    across = AcrossCohorts({key: cases[key] for key in equal}, measure, threshold)
    pair, test = across.compare(equal[0], equal[-1]), across.test()
    beside_odd = AcrossCohorts(cases, measure, threshold).test().pairs
    return [
        pair.p_value < 0.05,
        pair.low > 0 or pair.high < 0,
        test.p_value < 0.05,
        any(pair.p_adjusted < 0.05 for pair in test.pairs),
        any(pair.p_adjusted < 0.05 for pair in beside_odd if pair.b != odd),
        across.gap().low > 0,
    ]


def main(runs):
    print(f"{runs} runs\n{'':<49}" + "".join(f"{name:>12}" for name in COLUMNS))
    for name, design in DESIGNS.items():
        rng, found = np.random.default_rng(0), {measure: [] for measure in COHORT_MEASURES}
        for _ in range(runs):
            cases = cases_of(design.draw(rng), None, None)
            for measure, each in found.items():
                each.append(errors(cases, measure, -ndtri(design.fpr)))
        for measure, each in found.items():
            shares = "".join(f"{share:>12.1%}" for share in np.mean(each, axis=0))
            print(f"{name:<39}{measure:<10}{shares}", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)
