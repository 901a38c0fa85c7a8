"""Five families on five folds of the Toronto cases, on all cores. AUROC is the mean of the folds."""

from benchmarks.contest import contest
from benchmarks.measuring import measure, show
from benchmarks.peers.environments import peer_command

if __name__ == "__main__":
    command = peer_command("pycaret")
    with contest("five_families", "toronto") as (folder, ours):
        show(ours, measure(command, folder), "PyCaret, which gives no intervals", target=4)
