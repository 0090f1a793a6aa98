"""How often the intervals hold the truth when 20 to 60% are censored before the horizon.

python -m benchmarks.coverage_follow_up [studies]
"""

import sys
import warnings
from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit

import rocwidgets as rw

HORIZON = 1.0
POPULATION = 2_000_000
RATES = ("tpr", "specificity", "precision", "npv")


@dataclass(frozen=True)
class Design:
    """Simulated patients, whose risks by the horizon are exactly calibrated."""

    patients: int
    # The share of the patients who are censored before the horizon.
    censored: float
    log_odds: float = -1.0
    spread: float = 1.0
    # The share of those without the event who have a competing event before the horizon.
    competing: float = 0.0
    # Whether follow-up ends on one date after steady recruitment, and not at a steady rate.
    staggered: bool = False
    # Whether times are rounded up to a tenth of the horizon.
    tied: bool = False
    # Whether only a third of the low risks is sampled, and then weighs three.
    weighted: bool = False
    # Whether there are two sites, one with higher risks and four times the censoring.
    sites: bool = False

    def outcomes(self, rng, size):
        """Return each patient's site, risk, time and status, if no one were censored."""
        site = rng.integers(2, size=size) if self.sites else np.zeros(size, dtype=int)
        risk = expit(rng.normal(self.log_odds + site, self.spread))
        has_event = rng.random(size) < risk
        has_competing = ~has_event & (rng.random(size) < self.competing)
        early = rng.random(size) ** (0.5 + risk)  # Higher risks also have earlier events.
        time = np.where(has_event | has_competing, early, 1 + rng.exponential(2, size))
        return site, risk, time, np.where(has_competing, 2, 1)

    def last_contacts(self, rng, site, scale):
        draws = rng.random(len(site)) if self.staggered else rng.exponential(size=len(site))
        return scale * draws / (1 + 3 * site)

    def scale_of_censoring(self):
        site, _, time, _ = self.outcomes(np.random.default_rng(1), 200_000)
        contacts = self.last_contacts(np.random.default_rng(2), site, 1)
        needed = np.minimum(time, HORIZON)
        return brentq(lambda scale: np.mean(scale * contacts < needed) - self.censored, 0.1, 100)

    def truth(self):
        """Return the threshold, which is the prevalence, and the true value of each measure."""
        _, risk, time, status = self.outcomes(np.random.default_rng(0), POPULATION)
        results = rw.Results((time <= HORIZON) & (status == 1), risk)
        curve = results.curve()
        point = results.at(curve.prevalence)
        return curve.prevalence, [curve.auc, *(getattr(point, rate) for rate in RATES), 0, 1]

    def study(self, rng, scale):
        site, risk, time, status = self.outcomes(rng, self.patients)
        contact = self.last_contacts(rng, site, scale)
        if self.tied:
            time = np.ceil(10 * time) / 10
            contact = np.ceil(10 * contact) / 10
        weight = np.where(risk < expit(self.log_odds), 3.0, 1.0) if self.weighted else None
        if weight is not None:
            weight *= rng.random(self.patients) < 1 / weight
        results = rw.Results(
            np.where(time <= contact, status, 0),
            risk,
            pos_label=1,
            time=np.minimum(time, contact),
            horizon=HORIZON,
            sample_weight=weight,
        )
        return results.by(site).pooled if self.sites else results


DESIGNS = {
    "500 patients, 20% censored": Design(500, 0.2),
    "500 patients, 40% censored": Design(500, 0.4),
    "500 patients, 60% censored": Design(500, 0.6),
    "150 patients, 20% censored": Design(150, 0.2),
    "150 patients, 60% censored": Design(150, 0.6),
    "Staggered entry, 500, 60%": Design(500, 0.6, staggered=True),
    "Rare event (4%), 2,000, 60%": Design(2_000, 0.6, log_odds=-3.6),
    "AUC 0.9, 300, 60%": Design(300, 0.6, spread=2.4),
    "Competing events, 500, 40%": Design(500, 0.4, competing=0.3),
    "Tied times, 500, 40%": Design(500, 0.4, tied=True),
    "Sampling weights, 500, 40%": Design(750, 0.4, weighted=True),
    "Two unlike sites, 1,000, 40%": Design(1_000, 0.4, sites=True),
}


def intervals(results, threshold):
    rates = results.rate_intervals(results.at(threshold))
    calibration = results.calibration()
    return [
        results.auc_interval(),
        *(getattr(rates, rate) for rate in RATES),
        calibration.intercept_interval,
        calibration.slope_interval,
    ]


def coverage(design, studies):
    """Return the share of the studies in which each interval holds the truth."""
    rng = np.random.default_rng(3)
    scale = design.scale_of_censoring()
    threshold, truths = design.truth()
    held = []
    for _ in range(studies):
        found = intervals(design.study(rng, scale), threshold)
        pairs = zip(found, truths, strict=True)
        held.append([interval.low <= truth <= interval.high for interval, truth in pairs])
    return np.mean(held, axis=0)


def main(studies=2_000):
    warnings.simplefilter("ignore", rw.DataWarning)
    headings = "AUC", "sens.", "spec.", "PPV", "NPV", "intercept", "slope"
    print(f"{studies:,} studies, 95% claimed".ljust(32) + "".join(f"{h:>10}" for h in headings))
    for name, design in DESIGNS.items():
        shares = "".join(f"{share:>10.1%}" for share in coverage(design, studies))
        print(f"{name:<32}{shares}", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
