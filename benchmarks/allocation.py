"""Expected matches on the standard market, beside the best published figures."""

import numpy as np
import typer

from matchdeck.simulation.policies import like_probability, match_probability, ours
from matchdeck.simulation.standard import StandardMarket
from models.decks.options import DeckOptions

# By receivers and crowding: Su et al. (2022) for 100, and Tomita et al. (2023) for the others.
PUBLISHED = {(100, 0.5): 152.7, (200, 0.5): 332.9, (500, 0.5): 916.1, (100, 1.0): 118.2}
CASES = {**PUBLISHED, (100, 0.8): ""}


def main(seeds: int = 10) -> None:
    print("| receivers | crowding | by like | by match | best published | ours |")
    for (receivers, crowding), published in CASES.items():
        markets = [StandardMarket.draw(receivers, crowding, seed) for seed in range(seeds)]
        like, match, shipped = (
            np.mean(
                [
                    market.expected_matches(market.rankings(policy, DeckOptions(seed)))
                    for seed, market in enumerate(markets)
                ]
            )
            for policy in (like_probability, match_probability, ours)
        )
        print(
            f"| {receivers} | {crowding} | {like:.1f} | {match:.1f} | {published} | {shipped:.1f} |"
        )


if __name__ == "__main__":
    typer.run(main)
