"""From the Montefiore file to four charts of XGBoost, on all cores. AUROC is that of the first fold."""

from benchmarks.contest import contest
from benchmarks.measuring import measure, show
from benchmarks.peers.environments import peer_command

if __name__ == "__main__":
    command = peer_command("explainerdashboard")
    with contest("four_charts", "montefiore") as (folder, ours):
        for way, words in (
            ("dashboard", "building its default dashboard"),
            ("charts", "the four charts alone"),
        ):
            show(
                ours, measure([*command, way], folder), f"explainerdashboard on one split, {words}", target=2
            )
