"""How to look for clusters."""

from typing import Literal

from pydantic import Field

from covdash.values import Value

Method = Literal["forest", "paper", "k-means"]
METHODS: dict[Method, str] = {
    "forest": "Forest proximity",
    "paper": "Forest proximity, as published",
    "k-means": "k-means",
}
TRIED = range(2, 9)
MOST_CLUSTERS = 12


class ClusterSettings(Value):
    method: Method = "forest"
    """`paper` divides each row's proximities by their sum, and keeps PAM's clusters unsettled."""
    k: int | None = Field(None, ge=2, le=MOST_CLUSTERS)
    """By default, the one from 2 to 8 with the highest mean silhouette."""
    variables: tuple[str, ...] | None = None
    """Those that decide who is alike; by default every predictor. The tables show them all."""
    trees: int = Field(200, ge=10, le=2000)
    seed: int = Field(0, ge=0)
