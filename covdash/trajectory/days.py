"""What to tell someone who gives one value a day."""

from covdash.cohort.schema import Measure
from covdash.cohort.words import in_sentence

DAILY_ENTRY_REFUSED = (
    "This model was trained on every value, not on one value a day, so daily values would give it wrong "
    "risks. Give it the measurements with their times, or train a model on one value a day."
)


def day_label(measure: Measure) -> str:
    """Which of the day's values to give: "Lowest oxygen saturation"."""
    if measure.rule == "last":
        return measure.label
    return f"{measure.rule.capitalize()} {in_sentence(measure.label)}"
